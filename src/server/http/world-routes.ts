import { type Context, Hono } from "hono";
import { messageOf } from "../../base/errors.ts";
import { LIMITS, TIMES } from "../../base/limits.ts";
import type { HttpRoute } from "../../game/admin.ts";
import type { Host } from "../../ports/host.ts";
import { bodyLimit } from "./body-limit.ts";

type RouteHost = Pick<Host, "admin" | "count" | "log" | "run">;

const limitBody = bodyLimit({
  maxSize: LIMITS.routeRequestBytes,
  onError: (c) => c.text(`the body can have at most ${LIMITS.routeRequestBytes} bytes\n`, 413),
});

/** The routes of `setup.world({ routes })`. */
export function worldRoutes(routes: Readonly<Record<string, HttpRoute>>, host: RouteHost): Hono {
  const app = new Hono();
  for (const [name, route] of Object.entries(routes)) {
    const [method, path] = name.split(" ") as [string, string];
    app.on(method, path, (c) => answerInTime(c, name, route, host));
  }
  return app;
}

function answerInTime(c: Context, name: string, route: HttpRoute, host: RouteHost): Promise<Response> {
  let hasBegun = false;
  const report = (message: string, stack?: string): void => {
    host.count("handler_errors");
    host.log("error", `the route ${name} failed: ${message}`, { stack });
  };

  async function answer(signal: AbortSignal): Promise<Response> {
    const request = await readRequest(c, signal);
    if (request instanceof Response) return request;
    signal.throwIfAborted();
    hasBegun = true;
    try {
      return await readResponse(await route(request, host.admin), signal);
    } catch (error) {
      if (!signal.aborted) report(messageOf(error), error instanceof Error ? error.stack : undefined);
      return c.text("the server could not answer; its log says why\n", 500);
    }
  }

  return new Promise((resolve) =>
    host.run(answer, TIMES.routeMs, (outcome) => {
      if (outcome.ok) return resolve(outcome.value as Response);
      // A body that stalls or breaks off is the caller's fault, and anybody could fill the log with those.
      if (!hasBegun) return resolve(c.text("the body did not arrive\n", 408, { Connection: "close" }));
      report(outcome.error);
      resolve(c.text("the server did not answer in time\n", 504));
    }),
  );
}

/** Returns the request with its whole body, or the response that refuses it. */
async function readRequest(c: Context, signal: AbortSignal): Promise<Request | Response> {
  const refusal = await limitBody(c, async () => {});
  if (refusal) return refusal;
  const { url, method, headers } = c.req.raw;
  const body = method === "GET" || method === "HEAD" ? null : await c.req.arrayBuffer();
  return new Request(url, { method, headers, body, signal });
}

/** A stream that was passed on unread could outlast the deadline, or show its error to the caller. */
async function readResponse(response: Response, signal: AbortSignal): Promise<Response> {
  // `instanceof` would fail in an app whose framework has replaced the global class.
  if (typeof response?.arrayBuffer !== "function") throw new TypeError("it must return a Response");
  const { status, headers } = response;
  const stream = response.body?.pipeThrough(new TransformStream(), { signal });
  return new Response(stream ? await new Response(stream).arrayBuffer() : null, { status, headers });
}
