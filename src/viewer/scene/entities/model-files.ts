import { type DownloadBudget, download } from "../../../client/download.ts";

/** The limit for a model together with all the files that it refers to. */
const MAX_BYTES = 4 * 2 ** 20;
const MAX_PARTS = 32;
const MAX_NODES = 1024;
/** An accessor needs no buffer behind it, so without this limit a tiny file could allocate any amount of memory. */
const MAX_ELEMENTS = 2_000_000;
const GLB_MAGIC = "glTF";
const GLB_JSON_START = 20;

/** The parts of a glTF document that are checked before it is parsed. */
interface Contents {
  readonly buffers?: readonly { readonly uri?: string }[];
  readonly images?: readonly { readonly uri?: string }[];
  readonly accessors?: readonly { readonly count: number }[];
  readonly nodes?: readonly unknown[];
}

export interface ModelFiles {
  readonly main: ArrayBuffer;
  /** The buffers and images, by their URIs as written in the model. */
  readonly parts: ReadonlyMap<string, Blob>;
}

function contentsOf(file: ArrayBuffer): Contents {
  const text = (start: number, end?: number): string => new TextDecoder().decode(file.slice(start, end));
  if (text(0, GLB_MAGIC.length) !== GLB_MAGIC) return JSON.parse(text(0));
  const end = GLB_JSON_START + new DataView(file).getUint32(12, true);
  // The parser would use a later JSON chunk, which these checks have not seen.
  const restBytes = end < file.byteLength ? 8 + new DataView(file).getUint32(end, true) : 0;
  if (end + restBytes < file.byteLength || text(end + 4, end + 8) === "JSON") throw new Error("it has extra chunks");
  return JSON.parse(text(GLB_JSON_START, end));
}

function decodeDataUri(uri: string): Blob {
  const bytes = Uint8Array.from(atob(uri.slice(uri.indexOf(",") + 1)), (letter) => letter.charCodeAt(0));
  return new Blob([bytes], { type: /^data:([^;,]*)/.exec(uri)![1] });
}

/**
 * Fetches a model with its buffers and images, only from these hosts. The page's content security policy alone would
 * allow more hosts.
 */
export async function fetchModel(address: string, hosts: readonly string[], signal: AbortSignal): Promise<ModelFiles> {
  const allowance: DownloadBudget = { bytes: MAX_BYTES };
  const get = (url: URL): Promise<Blob> => {
    if (!/^https?:$/.test(url.protocol) || !hosts.includes(url.host)) throw new Error(`${url.host} is not allowed`);
    return download(url, allowance, { signal, credentials: "omit", redirect: "error" });
  };
  const main = await (await get(new URL(address))).arrayBuffer();
  const { buffers = [], images = [], accessors = [], nodes = [] } = contentsOf(main);
  const elements = accessors.reduce((sum, { count }) => sum + Math.abs(count), 0);
  const sources = [...buffers, ...images];
  if (!(elements <= MAX_ELEMENTS && nodes.length <= MAX_NODES && sources.length <= MAX_PARTS)) {
    throw new Error("it is too intricate");
  }
  const parts = new Map<string, Blob>();
  for (const { uri } of sources) {
    if (uri === undefined || parts.has(uri)) continue;
    parts.set(uri, uri.startsWith("data:") ? decodeDataUri(uri) : await get(new URL(uri, address)));
  }
  return { main, parts };
}
