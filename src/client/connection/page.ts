import { guarded } from "../listeners.ts";
import { addKey, type GuestKeys, itemsOf, readKeys } from "./guest-keys.ts";
import type { Platform } from "./socket.ts";
import { lockForTab } from "./tab-lock.ts";

/** The platform, with what a browser's page needs besides. */
export function inPage(platform: Platform): Platform {
  return {
    ...platform,
    every,
    isPage: true,
    // A sandboxed page throws at the mere mention of its storage.
    guestKeys: guarded(() => guestKeysOfTab(sessionStorage, localStorage)),
    isThrottled: () => document.hidden,
    onLeave(leave) {
      addEventListener("pagehide", leave);
      return () => removeEventListener("pagehide", leave);
    },
  };
}

/**
 * In a hidden tab, Chrome runs an interval, or a timer that timers have set, once a minute. A timer that was set from
 * a message still runs every second.
 */
function every(ms: number, run: () => void): () => void {
  const { port1, port2 } = new MessageChannel();
  let timer: ReturnType<typeof setTimeout>;
  const wait = (): void => {
    timer = setTimeout(() => {
      port2.postMessage(null);
      run();
    }, ms);
  };
  port1.onmessage = wait;
  wait();
  return () => {
    port1.onmessage = null;
    port1.close();
    clearTimeout(timer);
  };
}

/** A tab plays the guest that it played before, or else the oldest that no other tab is playing, or else a new one. */
function guestKeysOfTab(ofTab: Storage, ofBrowser: Storage): GuestKeys {
  const lock = (key: string, isNew = false): Promise<boolean> =>
    lockForTab(`marchland playing ${key}`, isNew).catch(() => true);
  return {
    async find(urls) {
      const items = itemsOf(urls);
      for (const key of new Set([...readKeys(ofTab, items), ...readKeys(ofBrowser, items)])) {
        if (await lock(key)) return key;
      }
      return undefined;
    },
    keep(urls, key) {
      void lock(key, true);
      // A full storage must not end the game.
      guarded(() => addKey(ofBrowser, itemsOf(urls), key, "last"));
      guarded(() => addKey(ofTab, itemsOf(urls), key, "first"));
    },
  };
}
