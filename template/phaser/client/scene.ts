// The client keeps the entities up to date. This scene draws them, and tells the client where the player wants to go.
import type { Client } from "marchland/client";
import Phaser from "phaser";
import type { game } from "../world/game.ts";
import { Controls } from "./controls.ts";
import { notify } from "./hud.ts";
import { MapView, METRE } from "./map.ts";
import { Person } from "./person.ts";

export class WorldScene extends Phaser.Scene {
  readonly #client: Client<typeof game>;
  readonly #people = new Map<string, Person>();
  #controls!: Controls;
  #map?: MapView;
  #mapRequests = 0;

  constructor(client: Client<typeof game>) {
    super("world");
    this.#client = client;
  }

  preload(): void {
    Person.preload(this);
  }

  create(): void {
    const client = this.#client;
    const camera = this.cameras.main;
    this.#controls = new Controls(this);
    Person.createAnimations(this);

    for (const type of ["hero", "villager"] as const) {
      client.each(type, (entity) => {
        const person = new Person(this, entity, entity.id === client.me.id);
        this.#people.set(entity.id, person);
        if (entity.id === client.me.id) camera.startFollow(person.sprite, true);
        // This runs when the entity goes out of view.
        return () => {
          this.#people.delete(entity.id);
          person.destroy();
        };
      });
    }
    client.onEvent("said", ({ by, text }) => by && this.#people.get(by)?.say(text));

    const loadMap = () => this.#loadMap().catch(() => notify("The map did not load.", { offersReload: true }));
    client.onSpace(loadMap);
    client.onMapChange(loadMap);

    // The camera moves after `update`, just before the frame is drawn.
    camera.on(Phaser.Cameras.Scene2D.Events.FOLLOW_UPDATE, () => {
      for (const person of this.#people.values()) person.placeLabel(camera);
    });
    // A tab in the background gets no frames, so its hero would walk on.
    this.game.events.on(Phaser.Core.Events.HIDDEN, () => client.me.move({ x: 0, y: 0 }));
  }

  update(timeMs: number): void {
    const camera = this.cameras.main;
    this.#client.me.move(this.#controls.direction());
    this.#client.update();
    for (const person of this.#people.values()) person.update();
    // A whole number keeps the pixels square.
    camera.setZoom(Math.max(2, Math.round(Math.sqrt(camera.width * camera.height) / 340)));
    this.#map?.update(camera.worldView, timeMs);
  }

  async #loadMap(): Promise<void> {
    const request = ++this.#mapRequests;
    const { art, bounds } = await this.#client.scene();
    const map = await MapView.load(this, art);
    // The player may have gone on to another map meanwhile.
    if (request !== this.#mapRequests) return map.destroy();
    this.#map?.destroy();
    this.#map = map;
    const camera = this.cameras.main.removeBounds();
    if (!bounds) return;
    const { minX, minY, maxX, maxY } = bounds;
    camera.setBounds(minX * METRE, minY * METRE, (maxX - minX) * METRE, (maxY - minY) * METRE);
  }
}
