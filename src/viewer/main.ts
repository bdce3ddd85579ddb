import { messageOf } from "../base/errors.ts";
import type { Client } from "../client/index.ts";
import { screenToGround } from "./cameras/view-angle.ts";
import { Controls } from "./controls.ts";
import { usageOf } from "./conventions/conventions.ts";
import { listenForSteps, onlySteps } from "./conventions/steps.ts";
import { ActionBar } from "./hud/action-bar.ts";
import { Banner } from "./hud/banner.ts";
import { BiomeMap } from "./hud/biome-map.ts";
import { ChatInput } from "./hud/chat-input.ts";
import { HealthBar } from "./hud/health-bar.ts";
import { element, Hud } from "./hud/hud.ts";
import { Labels } from "./hud/labels.ts";
import { RoomPanel } from "./hud/room-panel.ts";
import { StatsPanel } from "./hud/stats-panel.ts";
import { showToasts } from "./hud/toasts.ts";
import { join, rememberWorld, worldLabel } from "./join.ts";
import { followReloads } from "./reloads.ts";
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

async function start(hud: Hud): Promise<void> {
  const canvas = element("view") as HTMLCanvasElement;
  const stage = new Stage(canvas);
  const client = await join();
  window.marchland = client;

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
  const actionBar = new ActionBar(client, stage);
  const controls = new Controls(canvas, { flies, steer, use, drop, turn, zoom, click: (at) => actionBar.click(at) });
  addEventListener("contextmenu", (event) => stage.rig.turn && event.preventDefault());

  let healthBar = new HealthBar();
  const lights = new Lights(stage);
  const sounds = new SoundPlayer(element("sounds"));
  const listen = (): void => sounds.play(client.url, client.environment.sounds);
  client.onEnvironment(listen);
  client.onWorld(() => {
    healthBar = new HealthBar();
    listen();
  });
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
    stage.cut();
    hud.setMapStatus("loading");
    try {
      await renderer.enter(signal);
      loaded = true;
      hud.setMapStatus("ready");
    } catch (error) {
      if (!signal.aborted) hud.setMapStatus({ failure: messageOf(error) });
    }
  };
  client.onSpace(enterSpace);
  client.onMapChange(enterSpace);
  void followReloads(client, enterSpace);
  hud.setStatus(client.status);
  client.onStatus((status, reason) => {
    hud.setStatus(status, reason?.message);
    if (reason?.code === "wrong_game" || reason?.code === "wrong_protocol") hud.offerReload();
    if (status === "closed") sounds.play(client.url, []);
    // Retry the map, which may have failed to load while the server was unreachable.
    if (status === "connected" && !loaded) enterSpace();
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
      hud.setMapStatus({ failure: messageOf(error) });
      rememberWorld(null);
      renderer?.dispose();
      renderer = undefined;
    }
    lights.update(renderer?.lighting ?? client.environment, ease);
    figures.update(seconds, labels);
    labels.finishFrame();
    for (const panel of panels) panel.update();
    healthBar.update(client.me.state.health, seconds);
    hud.showPlace(client, {
      world: worldLabel(client),
      named: renderer?.regions?.named,
      turns: Boolean(stage.rig.turn),
      riding: figures.riding,
      flies: flies(),
      steps: onlySteps(client),
      speed: renderer?.speed,
    });
  });
}

const hud = new Hud();
start(hud).catch((error: unknown) => hud.setStatus("failed", messageOf(error)));
