import type { HandoffSummary, MemberSummary } from "../protocol/cluster/inspection.ts";
import { isGateway } from "../protocol/cluster/packet.ts";
import type { LiveSnapshot } from "../protocol/wire/inspector.ts";
import { reasonOf, request } from "./api.ts";
import { banner, button, byId, count, el, note, setText, swatch, tinted } from "./dom.ts";
import type { LiveView } from "./live-view.ts";
import { colorOfWorker, DIM, percent } from "./palette.ts";

/** One member's card. It is updated in place, so that its button is not replaced in the middle of a click. */
class Card {
  readonly element: HTMLElement;
  readonly #role = el("small", { className: "grow" });
  readonly #meter = el("span", { className: "meter" });
  readonly #load = el("small");
  readonly #counts = el("small");
  readonly #drain = button("Drain", () => void this.#toggle());
  readonly #address: string;
  #draining = false;

  constructor(address: string) {
    const color = isGateway(address) ? DIM : colorOfWorker(address);
    this.#address = address;
    this.element = el(
      "li",
      { className: "member" },
      el(
        "div",
        { className: "line" },
        swatch(color),
        el("b", {}, address),
        this.#role,
        !isGateway(address) && this.#drain,
      ),
      el("div", { className: "line" }, tinted(this.#meter, color), this.#load),
      this.#counts,
    );
  }

  show(member: MemberSummary | undefined, hasOtherWorker: boolean): void {
    const gateway = isGateway(this.#address);
    const { players = 0, regions = 0, entities = 0, mirrors = 0, load = 0, strain = 0 } = member?.gauges ?? {};
    this.#draining = member?.draining ?? false;
    const role = gateway ? "gateway" : "worker";
    setText(
      this.#role,
      !member ? "does not answer" : !this.#draining ? role : regions || gateway ? "draining" : "drained",
    );
    setText(this.#drain, this.#draining ? "Resume" : "Drain");
    this.#drain.disabled = !member || !(this.#draining || hasOtherWorker);
    this.#drain.title = hasOtherWorker || this.#draining ? "" : "No other worker could take its regions";
    if (!member) return;
    this.#meter.style.setProperty("--share", `${100 * Math.min(1, gateway ? strain : load)}%`);
    setText(this.#load, gateway ? (strain > 0 ? "overloaded" : "keeping up") : `${percent(load)} of a core`);
    const counts = gateway
      ? [count(players, "player"), count(mirrors, "mirror")]
      : [count(regions, "region"), count(entities, "entity", "entities")];
    setText(this.#counts, counts.join(" · "));
  }

  async #toggle(): Promise<void> {
    const asked = request(`drained/${this.#address}`, {}, this.#draining ? "DELETE" : "PUT");
    banner(
      "drain",
      await asked.then(
        () => null,
        (error) => `${this.#address} is as it was: ${reasonOf(error)}`,
      ),
    );
  }
}

/** The members with their load, and the handoffs between them. */
export class MemberList {
  #cards = new Map<string, Card>();
  #listed: readonly HandoffSummary[] | null = null;
  readonly #select: (entity: string) => void;

  constructor(select: (entity: string) => void) {
    this.#select = select;
  }

  show({ members, silent }: LiveSnapshot): void {
    const addresses = [...members.map(({ address }) => address), ...silent];
    addresses.sort((a, b) => +isGateway(a) - +isGateway(b) || Number(a.slice(1)) - Number(b.slice(1)));
    if (addresses.join() !== [...this.#cards.keys()].join()) {
      this.#cards = new Map(addresses.map((address) => [address, this.#cards.get(address) ?? new Card(address)]));
      byId("members").replaceChildren(...Array.from(this.#cards.values(), ({ element }) => element));
    }
    const takers = members.filter(({ address, draining }) => !isGateway(address) && !draining);
    for (const [address, card] of this.#cards) {
      const member = members.find((each) => each.address === address);
      card.show(
        member,
        takers.some((taker) => taker !== member),
      );
    }
  }

  showHandoffs({ latest, handoffsPerSecond }: LiveView): void {
    setText(byId("rate"), `${handoffsPerSecond.toFixed(1)} a second`);
    // Do not update the list while the pointer is over it.
    if (latest === this.#listed || byId("handoffs").matches(":hover:has(button)")) return;
    this.#listed = latest;
    const end = (region: string, worker: string | null): HTMLElement =>
      tinted(el("span", { className: "tinted", title: region }, region.replace(/.*@/, "")), colorOfWorker(worker));
    const rows = latest.map(({ id, name, from, to, fromWorker, toWorker }) => {
      const row = button("", () => this.#select(id), "entry line");
      row.append(el("span", { className: "grow" }, name || id), end(from, fromWorker), "→", end(to, toWorker));
      return el("li", {}, row);
    });
    byId("handoffs").replaceChildren(
      ...(rows.length > 0 ? rows : [el("li", {}, note("Nothing has crossed a border yet."))]),
    );
  }
}
