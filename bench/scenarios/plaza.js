import { colyseus } from "../contenders/colyseus/index.js";
import { floor } from "../contenders/floor/index.js";
import { marchland } from "../contenders/marchland/index.js";
import { ratio } from "../harness/compare.js";
import { compareWalks } from "../walk/measure.js";

export { defaults } from "../walk/measure.js";

export const contenders = [marchland({ unit: 256 }), colyseus, floor];

export async function run(options) {
  const report = await compareWalks(contenders, options);
  const { marchland: ours, colyseus: theirs, floor: bare } = report.contenders;
  const ratios = {
    cpuVsColyseus: ratio("cpuMicrosPerClientTick", theirs, ours),
    bytesVsColyseus: ratio("bytesDownPerClientSecond", theirs, ours),
    cpuVsFloor: ratio("cpuMicrosPerClientTick", ours, bare),
  };
  return { ...report, ratios };
}
