// A document's clusters in the order of the journey, each with a letter, a colour and a label.

import { slicer } from "./offsets.js";
import { isSamePlace } from "./places.js";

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
      key: cluster.key ?? `cluster:${cluster.id}`,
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
  const own = link?.best_url && asCandidate(link);
  const best = own && !ranked.some((candidate) => isSamePlace(candidate, own)) ? [own] : [];
  const others = (link?.other_urls ?? []).filter((url) => !isRanked(url)).map((url) => ({ url }));
  return [...best, ...others, ...ranked];
}

/** Below this confidence, a suggestion is shown as doubtful. */
export const SURE = 0.7;

/** "unfound", "doubtful", or nothing for a sure or decided link. */
export function doubtOf(link) {
  if (link?.tag === "NOT_FOUND") return "unfound";
  return link && !link.review && link.confidence < SURE ? "doubtful" : undefined;
}

const isName = ({ type, form }) => (type ? /_(NAME|ORG)$/.test(type) : form !== "NOM");

/** Such as "a shop", which nobody expects to be found. */
export const isUnfoundNoun = ({ link, members }) =>
  link.tag === "NOT_FOUND" && !link.review && members.length > 0 && !members.some(isName);

/** The cells of each table row that a cluster stands for: its own, and those merged into it. */
export function rowsOf(cluster, doc) {
  if (!cluster) return [];
  return [cluster.extra?.row ?? doc.extra?.row, ...mergedRows(cluster).map(({ extra }) => extra?.row)].filter(
    Boolean,
  );
}

/** What the columns of areas hold, in the table that a document's rows came from. */
export const framesOf = ({ extra }) => (extra?.table && extra.frames) || "";

export const mergedRows = (cluster) =>
  Array.isArray(cluster?.extra?.merged_rows) ? cluster.extra.merged_rows : [];

export const splitNames = (typed) =>
  typed
    .split(/[;；\n]/)
    .map((name) => name.trim())
    .filter(Boolean);
