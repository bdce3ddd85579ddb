export const TOKEN = "a-token-for-the-tests";
export const EVERYWHERE = "box=-1e6,-1e6,1e6,1e6";
export const SOON = { timeout: 20_000, interval: 100 };

/** Asks the inspector's server as its page does. A refusal is thrown. */
export function adminOf(url: string, token = TOKEN) {
  return async <Answer>(path: string, method = "GET", body?: unknown): Promise<Answer> => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${url}/inspector/api/${path}`, { method, headers, body: JSON.stringify(body) });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  };
}
