<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>A letter from Helsinki</title></titleStmt>
      <publicationStmt><p>Written as an example for geolinker.</p></publicationStmt>
      <sourceDesc><p>Born digital.</p></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text xml:lang="en">
    <body>
      <p>We came over from <placeName ref="https://www.wikidata.org/wiki/Q1770">Tallinn</placeName> on
        Monday and took a room at <placeName>Hotel Kämp</placeName>. After lunch we walked along
        Aleksanterin<lb break="no"/>katu to <hi rend="italic">Senate Square</hi>.</p>
      <p>Tomorrow we visit the Ateneum, &amp; then we leave from Helsinki Central Station.</p>
    </body>
  </text>
</TEI>
