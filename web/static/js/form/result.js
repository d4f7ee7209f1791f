// What the form has linked, with the user's corrections. It lives in the page, and is plain JSON, so that
// the tab can remember it: {name, documents, scope, tables, choice, notices, corrections, noPlaces}.

import { asJson } from "../http.js";
import { downloadWithProgress, jsonWithProgress } from "../progress.js";
import { multipart } from "../upload-fields.js";

const BLANK = { name: "", tables: [], choice: {}, notices: [], corrections: 0, noPlaces: {} };

const linkOne = (document, scope, action = null) =>
  jsonWithProgress("/api/form/link", asJson({ document, action, ...scope }));

export async function linkTyped(document, scope, { corrections, noPlaces } = BLANK) {
  return { ...BLANK, scope, corrections, noPlaces, documents: [await linkOne(document, scope)] };
}

export async function linkFiles(fields, scope) {
  const { files, choice } = fields;
  const { documents, notices } = await jsonWithProgress("/api/form/files", {
    method: "POST",
    body: fields.body(scope),
  });
  // A download puts the links back into the tables, so those are kept.
  const isTable = ({ name }) => documents.some(({ extra }) => extra?.table === name);
  const tables = await Promise.all(files.filter(isTable).map(packed));
  return { ...BLANK, name: nameOf(files), scope, documents, notices, tables, choice };
}

/** The result after an action on one of its documents. */
export async function corrected(result, index, action) {
  const documents = result.documents.with(
    index,
    await linkOne(result.documents[index], result.scope, action),
  );
  const noPlaces = action.do === "dismiss" ? withNoPlace(result, index, action.cluster) : result.noPlaces;
  return { ...result, documents, corrections: result.corrections + 1, noPlaces };
}

/** The names whose marks were taken off, by their document's id. A pasted text has none, and goes under "". */
function withNoPlace({ name: fileName, documents, noPlaces }, index, clusterId) {
  const id = fileName ? documents[index].id : "";
  const { names = [] } = documents[index].clusters.find((cluster) => cluster.id === clusterId);
  return { ...noPlaces, [id]: [...(Object.hasOwn(noPlaces, id) ? noPlaces[id] : []), ...names] };
}

export function download(result, format) {
  const name = [result.name, format === "corrections" ? format : "links"].filter(Boolean).join("-");
  const request = sending(result, { format, name });
  request.body.set("no_places", new Blob([JSON.stringify(result.noPlaces)]));
  return downloadWithProgress("/api/form/download", request);
}

/** Gives the new project's id. */
export const keepAsProject = async (result, name) =>
  (await jsonWithProgress("/api/form/keep", sending(result, { name }))).id;

export const nameOf = (files) => files[0].name.split(".")[0];

/**
 * What is shown together: each document with a text by itself, and all rows and names as one. A cluster says
 * which `document` it is in.
 */
export function partsOf({ documents }) {
  const parts = [];
  let rows;
  documents.forEach((doc, document) => {
    const clusters = doc.clusters.map((each) => ({
      ...each,
      document,
      key: `cluster:${document}/${each.id}`,
    }));
    if (doc.text || doc.mentions?.length) parts.push({ ...doc, document, clusters });
    else if (rows) rows.clusters.push(...clusters);
    else parts.push((rows = { id: doc.extra?.table ?? doc.id, clusters }));
  });
  return parts;
}

function sending({ documents, tables, choice, scope }, fields) {
  const body = multipart(tables.map(unpacked), { ...choice, ...scope, ...fields });
  body.set("documents", new Blob([JSON.stringify(documents)]));
  return { method: "POST", body };
}

async function packed(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name: file.name, base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

const unpacked = ({ name, base64 }) =>
  new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name);
