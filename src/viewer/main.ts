import { messageOf } from "../base/errors.ts";
import type { Client } from "../client/index.ts";
import { screenToGround } from "./cameras/view-angle.ts";
import { Controls } from "./controls.ts";
import { usageOf } from "./conventions/conventions.ts";
import { listenForSteps, onlySteps } from "./conventions/steps.ts";
import { ActionBar } from "./hud/action-bar.ts";
import { ActionForm } from "./hud/action-form.ts";
import { Banner } from "./hud/banner.ts";
import { BiomeMap } from "./hud/biome-map.ts";
import { ChatInput } from "./hud/chat-input.ts";
import { DoorHint } from "./hud/door-hint.ts";
import { HealthBar } from "./hud/health-bar.ts";
import { element, showPlace } from "./hud/hud.ts";
import { Labels } from "./hud/labels.ts";
import { offerNames } from "./hud/name-form.ts";
import { RoomPanel } from "./hud/room-panel.ts";
import { StatsPanel } from "./hud/stats-panel.ts";
import { StatusPanel, tryingAgain } from "./hud/status-panel.ts";
import { showToasts } from "./hud/toasts.ts";
import { IS_GUEST, join, rememberWorld, worldLabel } from "./join.ts";
import { followReloads } from "./reloads.ts";
import { keepTrying } from "./retry.ts";
import { Figures } from "./scene/entities/figures.ts";
import { FlatRenderer } from "./scene/flat/flat-renderer.ts";
import { FlightRenderer } from "./scene/flight/flight-renderer.ts";
import { Lights } from "./scene/lights.ts";
import { SoundPlayer } from "./scene/sounds.ts";
import type { SpaceRenderer } from "./scene/space-renderer.ts";
import { Stage } from "./scene/stage.ts";
import { TerrainRenderer } from "./scene/terrain/terrain-renderer.ts";

declare global {
  interface Window {
    /** The page's client, for use in the browser's console. */
    marchland: Client;
  }
}

/** Caps the frame time, so that a tab that returns from the background does not simulate one huge frame. */
const LONGEST_FRAME_SECONDS = 0.25;
const FADE_PER_SECOND = 2.5;

const NO_WEBGL =
  "This page needs WebGL 2 to draw the world, and the browser does not offer it. " +
  "Turn on hardware acceleration in the browser's settings, or try another browser.";

function createStage(canvas: HTMLCanvasElement, status: StatusPanel): Stage | null {
  canvas.addEventListener("webglcontextlost", () =>
    status.set("graphics", { text: "The browser has stopped drawing. Waiting for it…", offersReload: true }),
  );
  canvas.addEventListener("webglcontextrestored", () => status.set("graphics", null));
  try {
    return new Stage(canvas);
  } catch {
    // three.js has written the details to the console.
    status.set("graphics", { text: NO_WEBGL, isFinal: true });
    return null;
  }
}

function reportConnection(client: Client, status: StatusPanel): void {
  status.set("connection", null);
  client.onStall((stalled) => status.set("stall", stalled ? { text: "The server is not answering. Waiting…" } : null));
  client.onStatus((state, reason) => {
    // If another world is gone for good, a reload returns to the page's own.
    const reconnecting = { text: "The connection is lost. Trying again…", offersReload: worldLabel(client) !== "" };
    const closed = { text: `Disconnected: ${reason?.message}`, isFinal: true };
    status.set("connection", { connected: null, reconnecting, closed }[state]);
  });
}

async function start(status: StatusPanel): Promise<void> {
  const canvas = element("view") as HTMLCanvasElement;
  const stage = createStage(canvas, status);
  if (!stage) return;
  const client = await join((error) => status.set("connection", tryingAgain("Cannot join", error)));
  window.marchland = client;
  reportConnection(client, status);

  const labels = new Labels(element("labels"), stage);
  const figures = new Figures(stage, client);
  const flies = (): boolean => ["forward", "yaw", "pitch"].every((name) => client.me.input.includes(name));
  const throttle = (): number => (flies() ? Math.max(0, controls.flight().forward) : 0);
  const steer = (): void => {
    if (flies()) {
      const { roll, ...steering } = controls.flight();
      client.me.move(client.me.input.includes("roll") ? { ...steering, roll } : steering);
      return;
    }
    // A custom movement may take other inputs, which only the game's own client can supply.
    if (!client.me.input.includes("x") || !client.me.input.includes("y")) return;
    const { x, y } = controls.direction();
    client.me.move({ ...screenToGround(stage.viewAngle, x, y) });
  };
  const act = (name: string | undefined): void => {
    if (name && client.status === "connected") client.me.actions[name]?.({});
  };
  const use = (): void => act(usageOf(client.me));
  const drop = (): void => act("drop");
  const turn = (left: number, down: number): void => stage.rig.turn?.(left, down);
  const zoom = (factor: number): void => stage.rig.zoom(factor);
  const turns = (): boolean => Boolean(stage.rig.turn);
  const form = new ActionForm(client);
  const actionBar = new ActionBar(client, stage, form);
  offerNames(client, form, IS_GUEST);
  const controls = new Controls(canvas, {
    flies,
    turns,
    steer,
    use,
    drop,
    turn,
    zoom,
    click: (at) => actionBar.click(at),
  });
  addEventListener("contextmenu", (event) => stage.rig.turn && event.preventDefault());

  const healthBar = new HealthBar(client);
  const doorHint = new DoorHint(client);
  const lights = new Lights(stage);
  const sounds = new SoundPlayer(element("sounds"));
  const listen = (): void => sounds.play(client.url, client.environment.sounds);
  client.onEnvironment(listen);
  client.onWorld(listen);
  showToasts(client);
  listenForSteps(client);
  const panels = [
    new RoomPanel(client),
    new BiomeMap(client),
    new ChatInput(client),
    new Banner(client),
    new StatsPanel(client),
    actionBar,
  ];

  let renderer: SpaceRenderer | undefined;
  let loaded = false;
  let loading: AbortController | undefined;
  const enterSpace = async (): Promise<void> => {
    loading?.abort();
    loading = new AbortController();
    const { signal } = loading;
    loaded = false;
    const Kind =
      client.space.dimensions === 3 ? FlightRenderer : client.space.hasTerrain ? TerrainRenderer : FlatRenderer;
    if (!(renderer instanceof Kind)) {
      renderer?.dispose();
      renderer = new Kind(stage, client, throttle);
    }
    const entering = renderer;
    entering.leave();
    stage.cut();
    status.set("map", { text: "Loading the map…" });
    const failed = (error: unknown): void => status.set("map", tryingAgain("Cannot load the map", error));
    try {
      await keepTrying(() => entering.enter(signal), { signal, failed });
      loaded = true;
      status.set("map", null);
    } catch {
      // The player has left the space, or its map has changed.
    }
  };
  client.onSpace(enterSpace);
  client.onMapChange(enterSpace);
  void followReloads(client, enterSpace);
  client.onStatus((state) => {
    if (state === "closed") {
      sounds.play(client.url, []);
      loading?.abort();
    }
    // A request that was made while the server was unreachable may never be answered.
    if (state === "connected" && !loaded) enterSpace();
  });

  let lastLevel = 0;
  let lastMs = performance.now();
  stage.animate(() => {
    const nowMs = performance.now();
    const seconds = Math.min((nowMs - lastMs) / 1000, LONGEST_FRAME_SECONDS);
    lastMs = nowMs;
    if (!flies()) turn(controls.turning() * seconds, 0);
    steer();
    client.update(nowMs);
    // The ground is drawn at the height of the last cut. A change of level may be too short a move to cause a cut by
    // itself.
    const level = client.room ? Math.floor(client.me.z / client.room.size) : 0;
    if (level !== lastLevel) stage.cut();
    lastLevel = level;
    stage.follow(client.me, seconds, nowMs);
    const ease = 1 - Math.exp(-FADE_PER_SECOND * seconds);
    try {
      renderer?.update(seconds, ease, labels);
    } catch (error) {
      // Another world's scene may be invalid. The player can still walk, and a reload returns to the page's own world.
      status.set("map", { text: `Cannot draw the map: ${messageOf(error)}`, isFinal: true });
      rememberWorld(null);
      loading?.abort();
      renderer?.dispose();
      renderer = undefined;
    }
    lights.update(renderer?.lighting ?? client.environment, ease);
    figures.update(seconds, labels);
    labels.finishFrame();
    for (const panel of panels) panel.update();
    healthBar.update(seconds);
    doorHint.update(renderer?.doors);
    showPlace(client, {
      world: worldLabel(client),
      named: renderer?.regions?.named,
      turns: turns(),
      riding: figures.riding,
      flies: flies(),
      steps: onlySteps(client),
      speed: renderer?.speed,
    });
  });
}

const status = new StatusPanel();
start(status).catch((error: unknown) =>
  status.set("connection", { text: `Cannot join: ${messageOf(error)}`, isFinal: true }),
);
