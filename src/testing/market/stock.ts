interface Trader {
  readonly state: {
    stores: Map<string, { count: number; batches: number[] }>;
    prices: number[];
    stock: number;
    complaint: string;
  };
  random(): number;
}

const KINDS = 48;
const PRICES = 12;

/** Changes a hero's large fields in small ways. A patch that was lost or applied twice shows in their sum. */
export function restock(me: Trader): void {
  const { state } = me;
  const { stores, prices } = state;
  const roll = (sides: number): number => Math.floor(me.random() * sides);
  if (totalOf(state) !== state.stock)
    state.complaint = `G2 has a stock of ${totalOf(state)} in place of ${state.stock}`;
  if (stores.size === 0) for (let kind = 0; kind < KINDS; kind++) stores.set(`kind${kind}`, { count: 1, batches: [] });
  const key = `kind${roll(KINDS)}`;
  const store = stores.get(key);
  if (roll(40) === 0) stores.clear();
  else if (!store) stores.set(key, { count: roll(9), batches: [1] });
  else if (roll(4) === 0) stores.delete(key);
  else store.count = store.batches.push(roll(9));
  if (prices.push(roll(100)) > PRICES) prices.splice(roll(PRICES), 1);
  state.stock = totalOf(state);
}

function totalOf({ stores, prices }: Trader["state"]): number {
  let total = 0;
  for (const { count, batches } of stores.values()) total += batches.reduce((sum, batch) => sum + batch, count);
  return prices.reduce((sum, price) => sum + price, total);
}
