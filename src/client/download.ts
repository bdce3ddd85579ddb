/** The most that one answer of another world may have. */
export const MOST_FOREIGN_BYTES = 32 * 2 ** 20;

/** How many more bytes may be downloaded. Several downloads can share one. */
export interface DownloadBudget {
  bytes: number;
}

export async function download(url: URL, allowance: DownloadBudget, options: RequestInit): Promise<Blob> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return readBody(response, allowance);
}

/** Counts bytes as they come, since a stated length may be false or that of a compressed body. */
export async function readBody(response: Response, allowance: DownloadBudget): Promise<Blob> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const reader = response.body?.getReader();
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    allowance.bytes -= part.value.length;
    if (allowance.bytes < 0) {
      await reader?.cancel();
      throw new Error("it is too large");
    }
    parts.push(part.value);
  }
  return new Blob(parts, { type: response.headers.get("Content-Type") ?? "" });
}
