/** Every bound on a size or a queue. `docs/limits.md` gives the policy and the counter of each. */
export const LIMITS = {
  coordinateMetres: 1e8,
  /** How far from a point that is given an entity may be put, to find it room. */
  freeSpotMetres: 16,
  /** A view reaches across at most this many regions each way. */
  regionsPerView: 16,
  regionMetres: 8192,
  /** Named regions in one space, and regions in the answer to one question. */
  regionsPerSpace: 10_000,
  /** Of an entity without a movement. */
  radiusMetres: 256,
  ridersPerEntity: 32,
  /** How far from its vehicle a rider may sit. */
  riderOffsetMetres: 4,
  /** Heights are held within this, above and below 0. */
  heightMetres: 1e6,
  /** The side of the box that one edit of the terrain may cover. */
  terrainEditMetres: 128,
  terrainBytesPerSecond: 48 * 1024,
  nativesPerRoom: 256,
  descriptionLength: 2000,
  /** A view reaches across at most this many rooms each way, and a client's biome map across exactly as many. */
  biomeMapRooms: 16,
  clientFrameBytes: 16 * 1024,
  clientFramesPerSecond: 500,
  clientBytesPerSecond: 256 * 1024,
  clientBurstBytes: 1024 * 1024,
  /** What the client library keeps to, so that all that a stalled connection has held up fits the gateway's burst. */
  libraryBytesPerSecond: 64 * 1024,
  clientsPerAddress: 256,
  /** HTTP requests on one connection that have yet to be answered. */
  pipelinedRequests: 8,
  /** Of a process's time, for answers about the grid. */
  gridMsPerSecond: 100,
  /** Lists, maps and records within one another. */
  typeDepth: 16,
  /** With the headers of SCTP, DTLS, UDP and IPv6 it fits the 1280 bytes that every path carries. */
  datagramBytes: 1100,
  /** Channels of one gateway that have been offered, and have brought no datagram yet. */
  halfOpenChannels: 256,
  /** The client library keeps this many commands unconfirmed at most, and the gateway allows twice as many. */
  commandsInFlight: 256,
  commandsWaitingInClient: 1024,
  actionsPerTick: 16,
  loginsAtOnce: 64,
  loginsWaiting: 8192,
  userIdLength: 128,
  /** Above this many unsent bytes, a client's frames are skipped. */
  socketBufferBytes: 64 * 1024,
  eventBytesPerClient: 256 * 1024,
  /** The events that one worker keeps for clients that resume. */
  eventLogBytes: 4 * 1024 * 1024,
  /** The workers whose last event a client remembers. */
  eventCursors: 256,
  appearancesPerFrame: 256,
  /** Unless the space says otherwise. */
  entitiesInView: 400,
  viewBytesPerSecond: 14_000,
  entitiesPerRegion: 200_000,
  timersPerRegion: 1_000_000,
  effectsPerHandler: 10_000,
  lettersPerRegion: 100_000,
  /** The entities that a region asks the store and the other workers about in one tick. The rest wait their turn. */
  searchesPerTick: 256,
  letterHops: 32,
  itemsPerLink: 10_000,
  /** Uncommitted rows and undelivered durable messages, above which a region takes no new durable message. */
  durablePerRegion: 50_000,
  hintsPerRegion: 50_000,
  capacity: 100_000,
  returnPoints: 8,
  /** Names of zones that have been set or removed in one space while the world runs. */
  zoneEditsPerSpace: 10_000,
  /** A region remembers the numbering of this many links each way, besides those in use. */
  idleLinks: 1024,
  /** A member remembers this many that have gone, so that their late packets do no harm. */
  formerMembers: 4096,
  /** What `auth` gives, once it is encoded. */
  userBytes: 16 * 1024,
  profileNameLength: 64,
  urlLength: 512,
  /** The ids whose profiles one client holds, and is told of changes to. */
  profilesPerClient: 1024,
  profilesPerSecond: 256,
  /** Redirects that a client follows in a row. */
  redirects: 3,
  portalRadiusMetres: 256,
  /** What a portal takes from another world. */
  linkedEntities: 512,
  linkedFrameBytes: 256 * 1024,
  linkedBytesPerSecond: 1024 * 1024,
  linkedFramesPerSecond: 500,
  /** Connections to one gateway with one portal key. */
  onlookersPerKey: 64,
  /** A path is looked for this far around its goal, or as many rooms if that is less, among the nearest corners. */
  pathMetres: 48,
  pathRooms: 8,
  pathCorners: 384,
  /** The sum of the counts of a space's spawners. */
  spawnedPerSpace: 10_000,
  /** The entities that a projectile passes through: its shooter's party, and those that its forerunners hit. */
  sparedPerShot: 64,
  tasksPerEntity: 16,
  tasksPerWorker: 4096,
} as const;

const TRAIL_MS = 60_000;

/** Every wait, in milliseconds. None of them decides who owns what: the store does. */
export const TIMES = {
  heartbeatMs: 250,
  /** A member is taken for dead after this many of one's own beats have come back with none of its. */
  silentHeartbeats: 8,
  commitMs: 250,
  /** An entity that has only moved waits for a beat this long, which leaves time to commit within the second. */
  poseCommitMs: 750,
  /** A held entity stands still once its source has been silent this long, since a rollback may undo all that it does. */
  silentSourceMs: 500,
  /** Commands go to the workers in one packet, this long before each tick. */
  leadMs: 5,
  retryMs: 250,
  pollMs: 1000,
  /** An idle feed repeats its number this often, and one that is silent for the longer time begins anew. */
  idleFeedMs: 500,
  silentFeedMs: 2000,
  /**
   * A gateway speaks for each player this often, unless its client's input, which comes once a second, has just made it.
   * Without word for the longer time, the player stands still.
   */
  driveMs: 1150,
  silentDriveMs: 2500,
  /** Movement lost to a handoff or a late tick is made up, unless it is more than this. */
  makeUpMs: 1000,
  /** A deadline that another member has set is believed if its clock may be only this far ahead. */
  skewMs: 10_000,
  /** A projectile that has been kept waiting for this long is dropped. */
  lateShotMs: 5000,
  /** How long an observer keeps an entity that has moved, for its new owner to speak. */
  limboMs: 1500,
  /** A region with no player near goes on for this long, and then sleeps. */
  idleMs: 10_000,
  searchMs: 5000,
  trailMs: TRAIL_MS,
  /** News of a row that took longer could be older than the trails that guard against it. */
  staleMs: TRAIL_MS / 4,
  /** A sleeping region's row stays for at least this long, by when its neighbours have nothing left to resend. */
  dozeMs: 60_000,
  /** An alarm wakes its region this long before it is due. A region does not go to sleep for less than twice that. */
  wakeAheadMs: 2500,
  /** An empty instance waits this long for its players, unless its space says otherwise. */
  emptyInstanceMs: 300_000,
  /** A player stays where it is if its journey has not begun by then, and a seat that it has not used is given up. */
  journeyMs: 5000,
  /** A vehicle and its riders stand still this long for one of them that is missing, and then go on without it. */
  partyMs: 3000,
  /** A player asks for a place in a region with a capacity this long before it would get there. */
  lookAheadMs: 600,
  /** Changes to zones and terrain are announced. They are also looked for this often, in case that was lost. */
  zonePollMs: 5000,
  slowTriggerMs: 10,
  /** A portal stays open this long after its last viewer, who may just have walked through it. */
  portalLingerMs: 2000,
  /** A player's listing is announced this often, and dropped if it has not been for the longer time. */
  relistMs: 30_000,
  listingMs: 70_000,
  /** For a connection to bring a whole HTTP request, or an upgrade. */
  requestMs: 9000,
  loginMs: 10_000,
  hookMs: 5000,
  taskMs: 10_000,
  /** A player whose connection broke stays in the world this long, to be resumed. */
  resumeMs: 15_000,
  /** A worker keeps its events this long: enough to notice a dead socket, to resume and to log in. */
  replayMs: 40_000,
  /** A replay goes on without a worker that has not answered for this long. */
  replayAnswerMs: 3000,
  /** A client that has heard nothing for this long sends a ping. */
  pingMs: 3000,
  /** A client that answers no ping, or reads nothing, for this long is cut off. */
  silentClientMs: 10_000,
  /** A client may offer a channel of datagrams this often, and has the longer time to open it. */
  offerMs: 5000,
  halfOpenMs: 10_000,
  /** An open channel carries a datagram this often, so that its client knows that it works. */
  idleChannelMs: 500,
} as const;
