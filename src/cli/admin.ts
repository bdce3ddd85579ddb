import { InputError, messageOf, oneLine, quote } from "../base/errors.ts";
import { isWorldUrl, pageUrl } from "../base/urls.ts";

/** Calls one operation of a running world's admin API, and prints the answer. */
export async function callAdmin(url: string, token: string, operation: string, body: object): Promise<void> {
  printJson(await postAdmin(url, token, operation, body));
}

export async function postAdmin(url: string, token: string, operation: string, body: object): Promise<object> {
  if (!isWorldUrl(url) || !URL.canParse(url))
    throw new InputError(`${quote(url)} is not the URL of a world, such as http://127.0.0.1:4000`);
  if (!/^[!-~]+$/.test(token)) throw new InputError("that is not an admin token");
  const response = await fetch(new URL(`admin/v1/${operation}`, pageUrl(url)), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    redirect: "error",
  }).catch((error: Error) => {
    throw new InputError(`there is no answer from ${new URL(url).origin}: ${messageOf(error.cause ?? error)}`);
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) {
    throw new InputError(
      oneLine(String(answer?.error ?? `that is no world's admin API: the status is ${response.status}`)),
    );
  }
  return answer;
}

export function printJson(answer: object): void {
  // JSON leaves these characters as they are, and a terminal would obey them.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(answer, null, 2).replace(/[\u007f-\u009f\p{Bidi_Control}]/gu, escaped));
}
