import { Room } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";
import { serve } from "../../contenders/colyseus/serve.js";
import { tickRate } from "../../walk/plaza.js";
import { readInput } from "../../walk/raw-input.js";
import { Hunter } from "../hunter.js";
import { referee } from "../referee.js";
import * as rules from "../rules.js";
import { Grid, inSight } from "./grid.js";
import { MESSAGE } from "./messages.js";

const { side, bodyRadius, heroHealth, scentMetres, strikeMetres, biteMetres } = rules;
const { tally } = referee;
const ticksPerRefresh = 4;

// The narrowest fields that keep a position within 2 cm. A hero's name is its key, and other keys are two or three bytes.
const position = () =>
  Object.fromEntries(["x", "y"].map((axis) => [axis, t.quantized({ min: 0, max: side, bits: 16 })]));
const Creature = schema({ ...position(), heading: t.angle({ bits: 8 }), health: t.uint8() }, "Creature");
const Loot = schema({ ...position(), gold: t.uint8() }, "Loot");
const State = schema(
  { heroes: t.map(Creature).view(), wolves: t.map(Creature).view(), loot: t.map(Loot).view() },
  "State",
);

/** The game works on these plain objects, since reading a schema field goes through an accessor and gives a rounded value. */
class Body {
  inputX = 0.0;
  inputY = 0.0;
  heading = 0.0;
  gold = 0;
  dueTick = 0;
  cell = null;
  mark = 0;
  client = null;
  view = null;
  seen = null;

  constructor(key, { x, y }, health, shared) {
    this.key = key;
    this.x = x;
    this.y = y;
    this.health = health;
    this.shared = shared;
  }

  steer(x, y) {
    const length = Math.sqrt(x * x + y * y);
    this.inputX = x / Math.max(1, length);
    this.inputY = y / Math.max(1, length);
    if (length > 0) this.shared.heading = this.heading = Math.atan2(y, x);
  }

  walk(metres, grid) {
    if (this.inputX === 0 && this.inputY === 0) return;
    this.shared.x = this.x = clamp(this.x + this.inputX * metres);
    this.shared.y = this.y = clamp(this.y + this.inputY * metres);
    grid.place(this);
  }

  report(type, state) {
    referee.truth.set(this.key, { type, x: this.x, y: this.y, heading: this.heading, state });
  }
}

const clamp = (value) => Math.min(side - bodyRadius, Math.max(bodyRadius, value));
const grids = { heroes: new Grid(), wolves: new Grid(), loot: new Grid() };
const [heroes, wolves] = [[], []];
/** Oldest first. */
const loot = [];
const input = { inputX: 0, inputY: 0 };
let [now, keys, marks] = [0, 0, 0];

/** In upper case, so that it is no hero's name. */
const newKey = () => (keys++).toString(36).toUpperCase();

/** Touches the StateView only when something comes or goes. */
function refreshView(hero) {
  const { seen, view } = hero;
  let kept = 0;
  marks++;
  for (const other of seen) {
    if (!other.cell) continue;
    if (inSight(hero, other)) {
      other.mark = marks;
      seen[kept++] = other;
    } else view.remove(other.shared);
  }
  seen.length = kept;
  grids.heroes.show(hero, marks);
  grids.wolves.show(hero, marks);
  grids.loot.show(hero, marks);
}

class Hunt extends Room {
  state = new State();

  onCreate() {
    this.autoDispose = false;
    while (wolves.length < rules.wolves) wolves.push(this.newWolf());
    this.onMessageBytes(MESSAGE.move, ({ userData: hero }, bytes) => {
      readInput(bytes, input);
      hero.steer(input.inputX, input.inputY);
    });
    this.onMessageBytes(MESSAGE.strike, ({ userData: hero }) => this.strike(hero));
    this.setFixedTimestep((step) => this.step(step), tickRate);
    // Patches follow each step instead.
    this.patchRate = null;
  }

  onJoin(client, { name }) {
    const hero = this.addCreature("heroes", name, new Hunter(name).start, heroHealth);
    client.view = new StateView();
    client.userData = Object.assign(hero, { client, view: client.view, seen: [] });
    heroes.push(hero);
  }

  add(kind, body) {
    this.state[kind].set(body.key, body.shared);
    grids[kind].place(body);
    return body;
  }

  remove(kind, body) {
    this.state[kind].delete(body.key);
    grids[kind].remove(body);
  }

  addCreature(kind, key, at, health) {
    return this.add(kind, new Body(key, at, health, new Creature({ ...at, heading: 0, health })));
  }

  newWolf() {
    const wolf = this.addCreature("wolves", newKey(), rules.anywhere(Math.random), rules.wolfHealth);
    wolf.dueTick = now + Math.ceil(Math.random() * tickRate);
    return wolf;
  }

  strike(hero) {
    if (referee.over) {
      referee.gold.set(hero.key, hero.gold);
      return hero.report("hero", { health: hero.health });
    }
    tally.strikes++;
    const wolf = grids.wolves.nearest(hero, strikeMetres);
    if (!wolf) return;
    tally.wounds++;
    wolf.shared.health = --wolf.health;
    if (wolf.health > 0) return;
    tally.kills++;
    hero.gold += rules.rewardGold;
    hero.client.send(MESSAGE.gold, hero.gold);
    this.drop(wolf);
    this.remove("wolves", wolf);
    wolves[wolves.indexOf(wolf)] = this.newWolf();
  }

  drop({ x, y }) {
    tally.drops++;
    const gold = 1 + Math.floor(Math.random() * 20);
    const piece = this.add("loot", new Body(newKey(), { x, y }, 0, new Loot({ x, y, gold })));
    piece.dueTick = now + rules.lootSeconds * tickRate;
    piece.report("loot", { gold });
    loot.push(piece);
  }

  prowl(wolf) {
    tally.prowls++;
    wolf.dueTick += tickRate;
    const prey = grids.heroes.nearest(wolf, biteMetres);
    if (prey) {
      tally.bites++;
      prey.shared.health = prey.health = prey.health > 1 ? prey.health - 1 : heroHealth;
    } else {
      const angle = Math.random() * 2 * Math.PI;
      wolf.steer(Math.cos(angle), Math.sin(angle));
    }
  }

  play(dt) {
    for (const wolf of wolves) {
      if (wolf.dueTick <= now) this.prowl(wolf);
      const prey = grids.heroes.nearest(wolf, scentMetres);
      if (prey) {
        tally.chases++;
        wolf.steer(prey.x - wolf.x, prey.y - wolf.y);
      }
      wolf.walk(rules.wolfSpeed * dt, grids.wolves);
    }
    while (loot[0]?.dueTick <= now) {
      const piece = loot.shift();
      tally.expiries++;
      referee.truth.delete(piece.key);
      this.remove("loot", piece);
    }
  }

  step({ dt }) {
    now++;
    if (referee.over) for (const wolf of wolves) wolf.report("wolf", { health: wolf.health });
    else this.play(dt);
    for (const hero of heroes) hero.walk(rules.heroSpeed * dt, grids.heroes);
    if (now % ticksPerRefresh === 0) for (const hero of heroes) refreshView(hero);
    this.broadcastPatch();
  }
}

await serve("hunt", Hunt);
