// The buttons at the foot of the map, the question before voice begins, and the choice of devices.
import type { Voice } from "marchland/voice";
import { find, keepFocusOff } from "./dom.ts";
import type { Session } from "./session.ts";

const DEVICE_KINDS = ["microphone", "camera", "speaker"] as const;

const consent = find<HTMLDialogElement>("#consent");
const settings = find<HTMLDialogElement>("#settings");
keepFocusOff(find("#toolbar"));

async function listDevices(voice: Voice): Promise<void> {
  for (const kind of DEVICE_KINDS) {
    // A browser gives a device neither an id nor a name until the user has allowed its kind.
    const devices = (await voice.devices(kind)).filter(({ deviceId }) => deviceId);
    const options = devices.map(
      ({ label, deviceId }) => new Option(label, deviceId, false, deviceId === voice.deviceId(kind)),
    );
    const select = find<HTMLSelectElement>(`select[name=${kind}]`);
    select.replaceChildren(...(options.length > 0 ? options : [new Option("None is available")]));
    select.disabled = options.length === 0;
  }
}

function showSwitch(selector: string, isOn: boolean, label: string): void {
  Object.assign(find(selector), { title: label, ariaLabel: label }).classList.toggle("off", !isOn);
}

export function showToolbar({ voice, signal }: Session): void {
  const on = (selector: string, type: string, listener: () => unknown): void =>
    find(selector).addEventListener(type, listener, { signal });
  const isSending = (): boolean => voice.microphone && !voice.muted;

  on("#join", "click", () => consent.showModal());
  on("#join-video", "click", () => voice.join({ camera: true }));
  on("#join-audio", "click", () => voice.join());
  on("#join-listen", "click", () => voice.join({ microphone: false }));
  on("#microphone", "click", () => voice.setMuted(isSending()));
  on("#camera", "click", () => voice.setCamera(!voice.camera));
  on("#leave", "click", () => voice.leave());
  on("#devices", "click", () => listDevices(voice).then(() => settings.showModal()));
  for (const kind of DEVICE_KINDS) {
    on(`select[name=${kind}]`, "change", async () => {
      await voice.setDevice(kind, find<HTMLSelectElement>(`select[name=${kind}]`).value);
      // If the new device has failed, the list goes back to the old one.
      await listDevices(voice);
    });
  }
  navigator.mediaDevices?.addEventListener("devicechange", () => settings.open && listDevices(voice), { signal });

  voice.onChange(() => {
    find("#toolbar").classList.toggle("joined", voice.joined);
    find("#microphone").classList.toggle("speaking", voice.speaking && voice.group?.muted === false);
    showSwitch("#microphone", isSending(), isSending() ? "Mute" : "Unmute");
    showSwitch("#camera", voice.camera, voice.camera ? "Turn the camera off" : "Turn the camera on");
  });
}
