// A document's clusters in the order of the journey, each with a letter, a colour and a label.

import { slicer } from "./offsets.js";

const HUES = 10;

const letterOf = (index) =>
  (index >= 26 ? letterOf(Math.floor(index / 26) - 1) : "") + String.fromCharCode(65 + (index % 26));

/** {text, lang, mentions, clusters}, with the defaults that the JSON leaves out filled in. */
export function outline(doc) {
  const slice = slicer(doc.text);
  const mentions = new Map(
    (doc.mentions ?? []).map((each) => [
      each.id,
      { ...each, words: each.text || slice(each.start, each.end ?? 0) },
    ]),
  );
  const clusters = (doc.clusters ?? []).map((cluster) => {
    const members = (cluster.mentions ?? []).map((id) => mentions.get(id));
    const label = cluster.names?.[0] || members.find((member) => member.words)?.words || cluster.id;
    const start = members.reduce((first, member) => Math.min(first, member.start ?? Infinity), Infinity);
    return { ...cluster, names: cluster.names ?? [], members, label, start };
  });
  clusters.sort((a, b) => a.start - b.start || 0);
  clusters.forEach((cluster, index) => {
    Object.assign(cluster, {
      letter: letterOf(index),
      hue: `hue-${index % HUES}`,
      key: `cluster:${cluster.id}`,
    });
    for (const member of cluster.members) member.cluster = cluster;
  });
  return { text: doc.text, lang: languageOf(doc), slice, mentions: [...mentions.values()], clusters };
}

/** Kanji are drawn differently in Chinese, so Japanese text has to say what it is. */
const languageOf = (doc) => doc.lang ?? (/[\u3040-\u30ff]/.test(doc.text ?? "") ? "ja" : "");

/** The link's own place, in the shape of a candidate. */
export const asCandidate = (link) => ({ ...link, url: link.best_url, score: link.confidence });

/** The link's candidates. Its own answers come first where a person found them elsewhere. */
export function candidatesOf(link) {
  const ranked = link?.candidates ?? [];
  const isRanked = (url) => ranked.some((candidate) => candidate.url === url);
  const best = link?.best_url && !isRanked(link.best_url) ? [asCandidate(link)] : [];
  const others = (link?.other_urls ?? []).filter((url) => !isRanked(url)).map((url) => ({ url }));
  return [...best, ...others, ...ranked];
}
