// The bar of abilities. The server enforces each cooldown, and the page only shows it.
import { DASH } from "../dash.ts";
import { BLAST, FROST, POTION_COOLDOWN_SECONDS, RECALL_COOLDOWN_SECONDS, SHOT } from "../tables.ts";
import { icon } from "./art.ts";
import type { Controls } from "./controls.ts";
import { button, find, h, liveText, onKey } from "./dom.ts";
import { attempt, toast } from "./notices.ts";
import { near, type Point, type Realm } from "./realm.ts";
import type { Stage } from "./stage.ts";

/** A little longer than the server's, so that uneven delays on the way cause no refusal. */
const MARGIN_SECONDS = 0.06;
const WEAPONS = { knight: "sword", ranger: "bow", mage: "staff" };

export function showAbilities(client: Realm, stage: Stage, { held, aim }: Controls): void {
  const hotbar = h("div#hotbar");
  find("bottom").append(hotbar);
  const potions = () => client.me.state.bag.filter(({ slot }) => slot === "potion");

  /** The mouse's point while a button of it is down, or else the nearest monster, the mouse, or straight ahead. */
  function target(): Point {
    const { me } = client;
    const [pointed, [foe]] = [aim(), near(client, ["monster", "boss"], SHOT.range)];
    // Figures are drawn above the point where they stand.
    const clicked = pointed && (held.has("Mouse") || held.has("RightMouse")) && { x: pointed.x, y: pointed.y + 0.5 };
    const { x, y } = clicked ||
      foe ||
      pointed || { x: me.x + Math.cos(me.heading) * 5, y: me.y + Math.sin(me.heading) * 5 };
    return { x, y };
  }

  /** `use` may resolve to false, if nothing came of it. `mouse` is a button that repeats the ability while it is down. */
  function add(name: string, picture: string, key: string, seconds: number, use: () => unknown, mouse = "") {
    const code = key === "Space" ? key : `Digit${key}`;
    let [readyAt, isPressed] = [0, false];
    const left = (): number => Math.max(0, readyAt - performance.now() / 1000);
    const fire = async (): Promise<void> => {
      if (left() > 0 || client.status !== "connected") return;
      readyAt = performance.now() / 1000 + seconds + MARGIN_SECONDS;
      if ((await use()) === false) readyAt = 0;
    };
    const slot = button([icon(picture), h("kbd", key), h("small.caption", name)], fire, { style: "slot" });
    // A second finger makes no click, and the first may be walking.
    slot.onclick = (event) => event.detail === 0 && void fire();
    slot.onpointerdown = (event) => {
      event.preventDefault();
      isPressed = true;
      void fire();
    };
    slot.onpointerup = slot.onpointerleave = () => (isPressed = false);
    onKey(code, fire);
    // A click can begin and end between two frames.
    addEventListener("pointerdown", () => held.has(mouse) && fire());
    stage.everyFrame(() => {
      if (mouse && (isPressed || held.has(code) || held.has(mouse))) void fire();
      slot.style.setProperty("--wait", (left() / seconds).toFixed(2));
    });
    hotbar.append(slot);
    return slot;
  }

  function drink(): Promise<boolean> | false {
    const [potion] = potions();
    if (!potion) toast("You have no potion. The shop sells them.", "problem");
    return !!potion && attempt(client.me.requests.use({ item: potion.id }));
  }

  add(
    "Attack",
    WEAPONS[client.me.state.job],
    "1",
    SHOT.cooldownSeconds,
    () => client.me.actions.shoot(target()),
    "Mouse",
  );
  add("Frost", "frost", "2", FROST.cooldownSeconds, () => client.me.actions.frost(target()), "RightMouse");
  add("Blast", "blast", "3", BLAST.cooldownSeconds, () => client.me.actions.blast());
  add("Dash", "dash", "Space", DASH.cooldownSeconds, () => client.me.press("dash"));
  add("Potion", "potion", "4", POTION_COOLDOWN_SECONDS, drink).append(
    liveText("b.count", () => String(potions().length)),
  );
  add("Town", "recall", "5", RECALL_COOLDOWN_SECONDS, () => attempt(client.me.requests.recall()));
}
