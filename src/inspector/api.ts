import { byId } from "./dom.ts";

const STORED = "marchland-admin-token";
const TIMEOUT_MS = 15_000;

/** The server responded with an error status. */
export class ApiError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** Takes the token out of the address bar, where a screenshot or a copied link would give it away. */
function takeToken(): void {
  const token = /^#(?:token=)?([!-~]+)$/.exec(location.hash)?.[1];
  if (!token) return;
  sessionStorage.setItem(STORED, token.replace(/%(2B|2F|3D|7E)/gi, decodeURIComponent));
  history.replaceState(null, "", location.pathname + location.search);
}

export function watchToken(): void {
  takeToken();
  addEventListener("hashchange", takeToken);
  byId("gate").addEventListener("cancel", (event) => event.preventDefault());
  byId("gate").addEventListener("submit", (event) => {
    event.preventDefault();
    sessionStorage.setItem(STORED, byId<HTMLInputElement>("token").value);
  });
}

/** The URL is relative to the page's. */
export function fetchAsAdmin(url: string, init: RequestInit = {}): Promise<Response> {
  const token = sessionStorage.getItem(STORED);
  return fetch(url, { ...init, headers: token ? { Authorization: `Bearer ${token}` } : {} });
}

export async function request<Answer>(
  path: string,
  query: Record<string, string> = {},
  method = "GET",
  body?: unknown,
): Promise<Answer> {
  const response = await fetchAsAdmin(`api/${path}?${new URLSearchParams(query)}`, {
    method,
    body: body === undefined ? null : JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = await response.json();
  const gate = byId<HTMLDialogElement>("gate");
  if (response.status === 401 || response.status === 403) {
    byId("refusal").textContent = sentence(answer.error);
    if (!gate.open) gate.showModal();
  } else gate.close();
  if (response.ok) return answer;
  throw new ApiError(answer.error, response.status);
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}${text.endsWith("…") ? "" : "."}`;
}

export function reasonOf(error: unknown): string {
  return error instanceof ApiError ? error.message : "the server does not answer";
}

/** Runs `step` repeatedly. It pauses while the page is hidden, to spare the server. */
export async function poll(
  everyMs: number,
  step: () => Promise<void>,
  failed: (error: unknown) => void,
): Promise<void> {
  for (;;) {
    if (!document.hidden) await step().catch(failed);
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
}
