import { messageOf } from "../base/errors.ts";
import { type Client, connect } from "../client/index.ts";
import { Controls } from "./controls.ts";
import { Figures } from "./figures.ts";
import { Fog } from "./fog.ts";
import { element, Hud } from "./hud.ts";
import { Labels } from "./labels.ts";
import { Lights } from "./lights.ts";
import { Nature } from "./nature.ts";
import { onGround } from "./outlook.ts";
import { loadScenery, type Scenery } from "./scenery.ts";
import { Sounds } from "./sounds.ts";
import { Stage } from "./stage.ts";
import { showNotice } from "./toasts.ts";

declare global {
  interface Window {
    /** The page's client, for the console. */
    marchland: Client;
  }
}

/** A tab that comes back from the background must not treat its absence as one long frame. */
const LONGEST_FRAME_SECONDS = 0.25;
const FADE_PER_SECOND = 2.5;

async function start(hud: Hud): Promise<void> {
  const canvas = element("view") as HTMLCanvasElement;
  const stage = new Stage(canvas);
  const query = new URLSearchParams(location.search);
  const client = await connect(location.href, {
    name: query.get("name") ?? undefined,
    token: query.get("token") ?? undefined,
  });
  window.marchland = client;

  const labels = new Labels(element("labels"), stage);
  const figures = new Figures(stage, client);
  const steer = (): void => {
    // A game with a movement of its own may take other inputs, which only its own client knows how to give.
    if (!client.me.input.includes("x") || !client.me.input.includes("y")) return;
    const { x, y } = controls.direction();
    client.me.move({ ...onGround(stage.outlook, x, y) });
  };
  const use = (): void => {
    if (client.status === "connected") client.me.actions.use?.({});
  };
  const controls = new Controls(canvas, { steer, use, zoom: (factor) => stage.zoom(factor) });

  const fog = new Fog(stage);
  const lights = new Lights(stage);
  const nature = new Nature(stage);
  const sounds = new Sounds(element("sounds"));
  client.onEnvironment((environment) => sounds.play(environment.sounds));
  client.onScenery((scenery) => nature.set(scenery));
  client.onNotice((notice) => showNotice(element("toasts"), notice, client));

  let scenery: Scenery | undefined;
  let loading: AbortController | undefined;
  const enterSpace = async (): Promise<void> => {
    loading?.abort();
    loading = new AbortController();
    const { signal } = loading;
    scenery?.dispose();
    scenery = undefined;
    stage.cut();
    hud.setMapStatus("loading");
    try {
      scenery = await loadScenery(stage, client.space, signal);
      hud.setMapStatus("ready");
    } catch (error) {
      if (!signal.aborted) hud.setMapStatus({ failure: messageOf(error) });
    }
  };
  client.onSpace(enterSpace);
  hud.setStatus(client.status);
  client.onStatus((status, reason) => {
    hud.setStatus(status, reason?.message);
    if (status === "closed") sounds.play([]);
    // The map may have been asked for while the server was away.
    if (status === "connected" && !scenery) enterSpace();
  });

  let lastMs = performance.now();
  stage.animate(() => {
    const nowMs = performance.now();
    const seconds = Math.min((nowMs - lastMs) / 1000, LONGEST_FRAME_SECONDS);
    lastMs = nowMs;
    steer();
    client.update(nowMs);
    stage.follow(client.me, seconds);
    scenery?.update(labels);
    nature.update(seconds);
    const ease = 1 - Math.exp(-FADE_PER_SECOND * seconds);
    fog.update(client.environment.fog, ease);
    lights.update(client.environment, ease);
    figures.update(seconds, labels);
    labels.finishFrame();
    hud.showPlace(client);
  });
}

const hud = new Hud();
start(hud).catch((error: unknown) => hud.setStatus("failed", messageOf(error)));
