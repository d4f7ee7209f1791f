"""From the taggers' proposals to a document's mentions."""
