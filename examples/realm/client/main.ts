import { showAbilities } from "./abilities.ts";
import { auctionPanel } from "./auction.ts";
import { bagPanel } from "./bag.ts";
import { showBoss } from "./boss.ts";
import { enterRealm } from "./characters.ts";
import { drawSpeech, showChat } from "./chat.ts";
import { steer } from "./controls.ts";
import { dungeonPanel, showQueue } from "./dungeon.ts";
import { drawEffects } from "./effects.ts";
import { drawFigures } from "./figures.ts";
import { showGoal } from "./goal.ts";
import { guildPanel } from "./guild.ts";
import { showInteraction } from "./interact.ts";
import { showInvitations } from "./invitations.ts";
import { leaderboardPanel } from "./leaderboard.ts";
import { drawMap } from "./map.ts";
import { showMinimap } from "./minimap.ts";
import { showNotices } from "./notices.ts";
import { showMenu } from "./panel.ts";
import { partyPanel, showParty } from "./party.ts";
import { drawProps } from "./props.ts";
import { shopPanel } from "./shop.ts";
import { startStage } from "./stage.ts";
import { showTrade } from "./trade.ts";
import { showVitals } from "./vitals.ts";

const client = await enterRealm();
// For the browser's console, and for tests.
Object.assign(window, { realm: client });

showNotices(client);
showVitals(client);
showParty(client);
showInvitations(client);
showBoss(client);
showQueue(client);
showChat(client);
showTrade(client);
showMenu({ B: bagPanel(client), P: partyPanel(client), G: guildPanel(client), L: leaderboardPanel(client) });
showInteraction(client, {
  shopkeeper: shopPanel(client),
  auctioneer: auctionPanel(client),
  dungeonKeeper: dungeonPanel(client),
});

const stage = await startStage(client);
const map = drawMap(client, stage);
drawFigures(client, stage);
drawProps(client, stage);
drawEffects(client, stage);
drawSpeech(client, stage);
showMinimap(client, map);
showGoal(client, stage, map);
showAbilities(client, stage, steer(client, stage));
