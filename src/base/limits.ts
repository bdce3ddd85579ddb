/** The part of `LIMITS` that code in the browser reads. It is apart, so that a bundle can leave out the rest. */
export const CLIENT_LIMITS = {
  /** A view reaches across at most this many rooms each way, and a client's biome map across exactly as many. */
  biomeMapRooms: 16,
  clientFrameBytes: 16 * 1024,
  /** The client library keeps this many commands unconfirmed at most, and the gateway allows twice as many. */
  commandsInFlight: 256,
  commandsWaitingInClient: 1024,
  /** With the headers of SCTP, DTLS, UDP and IPv6 it fits the 1280 bytes that every path carries. */
  datagramBytes: 1100,
  /** The workers whose last event a client remembers. */
  eventCursors: 256,
  /**
   * The rate that the client library stays below, so that everything which a stalled connection has held up still fits
   * the gateway's burst.
   */
  libraryBytesPerSecond: 64 * 1024,
  /** How many profiles one client may hold and get updates for. */
  profilesPerClient: 1024,
  /** Redirects that a client follows in a row. */
  redirects: 3,
  /** The client library waits for this many answers at most. */
  requestsPerClient: 256,
  serviceKeyLength: 128,
  /** How deeply types may be nested. */
  typeDepth: 16,
} as const;

/** The part of `TIMES` that code in the browser reads. It is apart, so that a bundle can leave out the rest. */
export const CLIENT_TIMES = {
  clientAnswerMs: 15_000,
  /** Commands go to the workers in one packet, this long before each tick. */
  leadMs: 5,
  loginMs: 10_000,
  /** A client may offer a datagram channel this often, and has `halfOpenMs` to open the channel. */
  offerMs: 5000,
  /** A client that has heard nothing for this long sends a ping. */
  pingMs: 3000,
  retryMs: 250,
  /** A client says that the server has stalled when a command or a ping has had no answer for this long. */
  stallMs: 2000,
} as const;

/** Every bound on a size or a queue. `docs/limits.md` gives the policy and the counter of each. */
export const LIMITS = {
  ...CLIENT_LIMITS,
  coordinateMetres: 1e8,
  /** How far from the requested point an entity may be placed, to find a spot that is free. */
  freeSpotMetres: 16,
  /** In a crowd that has no gap this near, an arrival overlaps others. */
  crowdMetres: 4,
  /** A view reaches across at most this many regions each way. */
  regionsPerView: 16,
  regionMetres: 8192,
  /** The named regions in one space, and the regions in the answer to one query. */
  regionsPerSpace: 10_000,
  /** The radius of an entity that has no movement. */
  radiusMetres: 256,
  /** Each side of a solid entity. A region watches the cells from which the largest solid could reach into it. */
  solidMetres: 64,
  ridersPerEntity: 32,
  /** How far from its vehicle a rider may sit. */
  riderOffsetMetres: 4,
  /** Heights are held within this, above and below 0. */
  heightMetres: 1e6,
  /** The side of the box that one edit of the terrain may cover. */
  terrainEditMetres: 128,
  terrainBytesPerSecond: 48 * 1024,
  generatedPerRoom: 256,
  descriptionLength: 2000,
  clientFramesPerSecond: 500,
  clientBytesPerSecond: 256 * 1024,
  clientBurstBytes: 1024 * 1024,
  clientsPerAddress: 256,
  /** HTTP requests on one connection that have yet to be answered. */
  pipelinedRequests: 8,
  /** How much of each second a process may spend on answers about the grid. */
  gridMsPerSecond: 100,
  /** The datagram channels of one gateway that have been offered and have not yet delivered a datagram. */
  halfOpenChannels: 256,
  /** Button presses that wait for their step. A step takes one press of each button. */
  pressesPerEntity: 32,
  /** Beyond this many pushes at once, the oldest is merged with the newest. */
  pushesPerEntity: 8,
  pushMetres: 1000,
  pushSeconds: 60,
  actionsPerTick: 16,
  /** The default rate, which a player's actions without a `rates` entry share. It allows one on every frame at 60 Hz. */
  actionsPerSecond: 64,
  actionBurst: 128,
  /** A larger action counts as several, in proportion to its size. */
  bytesPerAction: 128,
  loginsAtOnce: 256,
  /** How many of those may be in the game's `auth` or `join` hook. */
  loginHooksAtOnce: 64,
  loginsWaiting: 8192,
  userIdLength: 128,
  charactersPerUser: 64,
  characterNameLength: 24,
  onceKeyLength: 256,
  adminRequestBytes: 1024 * 1024,
  routeRequestBytes: 1024 * 1024,
  /** The longest text in an indexed field. With a service's key, it has to fit in one of the store's index keys. */
  indexedTextLength: 40,
  indexesPerService: 8,
  watchesPerPlayer: 128,
  /** Once a frame has this much about watched entities, further whole states wait for the next frame. */
  watchedBytesPerFrame: 32 * 1024,
  servicesPerPage: 1000,
  /** Above this many unsent bytes, a client's frames are skipped. */
  socketBufferBytes: 64 * 1024,
  eventBytesPerClient: 256 * 1024,
  /** The events that one worker keeps for clients that resume. */
  eventLogBytes: 4 * 1024 * 1024,
  appearancesPerFrame: 256,
  /** The default, which a space can change. */
  entitiesInView: 400,
  /** In a full view, the nearest entities that are no players, up to this share of the view, rank as players do. */
  viewShareOfOthers: 0.02,
  viewBytesPerSecond: 14_000,
  entitiesPerRegion: 200_000,
  /** How many entities a region may gain while it is overloaded. */
  overloadGrowth: 100,
  /** The hangs that the store remembers of one handler. */
  hangsPerHandler: 256,
  /** A command that has stayed unconfirmed through this many deaths of workers is dropped. */
  deathsPerCommand: 4,
  timersPerRegion: 1_000_000,
  effectsPerHandler: 10_000,
  messagesPerRegion: 100_000,
  /**
   * How many entities a region may look for in the store and on other workers in one tick. The rest wait for a later
   * tick.
   */
  searchesPerTick: 512,
  /** The rows that a region's searches may ask for in one read. */
  searchesPerRead: 2048,
  /** An originator with more messages than this waiting in a region gets shorter searches. */
  messagesForFullSearch: 64,
  messageHops: 32,
  itemsPerLink: 10_000,
  /** Uncommitted rows and undelivered durable messages, above which a region takes no new durable message. */
  durablePerRegion: 50_000,
  hintsPerRegion: 50_000,
  capacity: 100_000,
  returnPoints: 8,
  /** Names of zones that have been set or removed in one space while the world runs. */
  zoneEditsPerSpace: 10_000,
  /** A region remembers the sequence numbers of this many idle links in each direction. */
  idleLinks: 1024,
  /** A member remembers at least this many members that have ended, so that their late packets do no harm. */
  formerMembers: 4096,
  /** What `auth` gives, once it is encoded. */
  userBytes: 16 * 1024,
  profileNameLength: 64,
  urlLength: 512,
  profilesPerSecond: 256,
  portalRadiusMetres: 256,
  /** The most entities that a portal accepts from another world. */
  linkedEntities: 512,
  linkedFrameBytes: 256 * 1024,
  linkedBytesPerSecond: 1024 * 1024,
  linkedFramesPerSecond: 500,
  /** Connections to one gateway with one portal key. */
  spectatorsPerKey: 64,
  /**
   * A path search covers this many metres around its goal, or `pathRooms` rooms if that is less. It uses the nearest
   * `pathCorners` corners.
   */
  pathMetres: 48,
  pathRooms: 8,
  pathCorners: 384,
  /** The sum of the counts of a space's spawners. */
  spawnedPerSpace: 10_000,
  /**
   * The entities that a projectile passes through: its shooter's mount group, and the entities hit by the projectiles
   * that spawned it.
   */
  sparedPerShot: 64,
  /** The most that a space's `rewindSeconds` can be. */
  rewindSeconds: 1,
  /** A client that suspects its movement code is told of this many steps each time that it asks. */
  reportedSteps: 16,
  /** The answers that an entity may wait for from transient entities, or that a transient entity may wait for. */
  asksPerEntity: 256,
  requestForwards: 8,
  tasksPerEntity: 16,
  tasksPerWorker: 4096,
  /** The most that a space's `maxPeers` and `maxListeners` can be. */
  voicePeers: 32,
  voiceListeners: 64,
  /** Players of one room who are farther apart than this have no call. */
  voiceRoomMetres: 512,
  /** The most by which a call may outlast its range. A gateway watches at least this far beyond the view. */
  voiceMarginMetres: 8,
  signalLength: 8192,
  /** What a player may send to one peer. */
  signalBytesPerSecond: 16 * 1024,
  signalBurstBytes: 48 * 1024,
  /** A shorter signal counts as this long. */
  leastSignalBytes: 256,
} as const;

const FORWARDING_MS = 60_000;

/** Every wait, in milliseconds. No wait decides ownership: only the store does. */
export const TIMES = {
  ...CLIENT_TIMES,
  heartbeatMs: 250,
  /**
   * A member takes another for dead after this many of its own heartbeats have come back with no heartbeat from the
   * other.
   */
  silentHeartbeats: 8,
  commitMs: 250,
  /** The commit period for an entity that has only moved. It leaves time for the commit to finish within a second. */
  poseCommitMs: 750,
  /**
   * An entity in an unconfirmed handoff stands still once its source has been silent this long, since a rollback may
   * undo all that the entity does.
   */
  silentSourceMs: 500,
  pollMs: 1000,
  /** An idle feed repeats its sequence number this often. A feed that is silent for `silentFeedMs` is restarted. */
  idleFeedMs: 500,
  silentFeedMs: 2000,
  /**
   * A gateway sends each player's input to its worker at least this often. Clients send input once a second, so this
   * seldom adds a message. A player whose worker gets no input for `silentInputMs` stands still.
   */
  inputMs: 1150,
  silentInputMs: 2500,
  /** Movement time that is lost to a handoff or a late tick is made up, unless it is more than this. */
  makeUpMs: 1000,
  /** How far ahead another member's clock may be before the deadlines that it sets are ignored. */
  skewMs: 10_000,
  /** A projectile that has been kept waiting for this long is dropped. */
  lateShotMs: 5000,
  /** How long an observer keeps an entity that has left a region, while it waits for an update from the new owner. */
  limboMs: 1500,
  /** A region with no player near goes on for this long, and then sleeps. */
  idleMs: 10_000,
  searchMs: 5000,
  /** A service stays in memory this long after it was last used. */
  serviceIdleMs: 30_000,
  /** A watch ends when its target has been found nowhere for this long. */
  watchAbsentMs: 30_000,
  /** The row of a watched entity that no worker has is read at least this often. */
  watchPollMs: 20_000,
  shortSearchMs: 1000,
  forwardingMs: FORWARDING_MS,
  /**
   * An answer about a row is discarded if it took longer than this, because it could be older than the forwarding
   * addresses that would correct it.
   */
  staleMs: FORWARDING_MS / 4,
  /** A sleeping region's row stays for at least this long, by when its neighbours have nothing left to resend. */
  forgetMs: 60_000,
  /** An alarm wakes its region this long before it is due. A region does not go to sleep for less than twice that. */
  wakeAheadMs: 2500,
  /** An empty instance waits this long for its players, unless its space says otherwise. */
  emptyInstanceMs: 300_000,
  /**
   * An unused reservation is given up after this time. So is a player's journey while the store is down, and otherwise
   * after `busyJourneyMs`.
   */
  journeyMs: 5000,
  busyJourneyMs: 30_000,
  /** A mount group waits this long for a member that is missing, and then goes on without that member. */
  mountGroupMs: 3000,
  /** A player asks for a reservation in a region with a capacity this long before it would get there. */
  lookAheadMs: 600,
  /**
   * Edits of zones and terrain are announced on the bus. Members also poll for them this often, in case an announcement
   * was lost.
   */
  zonePollMs: 5000,
  /** Cached rooms, terrain and paths are dropped after they have gone unused for this long, or for up to twice as long. */
  cacheMs: 30_000,
  slowTriggerMs: 10,
  /** A call of game code is logged after `longCallMs`. In a process that runs alone, it is a hang after `hangMs`. */
  longCallMs: 500,
  hangMs: 3000,
  /** A process ends whose event loop has been blocked this long, whatever blocks it. */
  stalledProcessMs: 10_000,
  /** Hangs of one handler for different entities have a common cause if they are this close together. */
  relatedHangsMs: 600_000,
  quarantinePollMs: 2000,
  /** A portal stays open this long after its last viewer, who may just have walked through it. */
  portalLingerMs: 2000,
  /** A player's presence is announced this often. It expires after `presenceExpiryMs` without an announcement. */
  presenceRefreshMs: 30_000,
  presenceExpiryMs: 70_000,
  /** How long a connection has to send a whole HTTP request or upgrade. */
  requestMs: 9000,
  hookMs: 5000,
  /** For a world's own HTTP route, including the arrival of the body. A process that a deploy has replaced waits this long. */
  routeMs: 5000,
  taskMs: 10_000,
  /** A request that has not reached its handler by then fails. A client waits longer, since the answer must travel too. */
  answerMs: 10_000,
  /** The admin object retries a failing store for this long, so that a login hook learns the cause in its own time. */
  adminStoreMs: 4000,
  /** How long the admin object waits for the workers to do one step, such as a logout. */
  adminStepMs: 60_000,
  /** A `once` key is remembered for at least this long. Payment providers repeat a webhook for up to about three days. */
  onceKeyMs: 30 * 24 * 3_600_000,
  /** The row of a ban that has ended is kept for this long, so that a late commit of an earlier ban conflicts with it. */
  endedBanMs: 60_000,
  /** A player whose connection broke stays in the world this long, to be resumed. */
  resumeMs: 15_000,
  /** A worker keeps its events this long: enough to notice a dead socket, to resume and to log in. */
  replayMs: 40_000,
  /** A replay goes on without a worker that has not answered for this long. */
  replayAnswerMs: 3000,
  /** A client that answers no ping, or reads nothing, for this long is cut off. */
  silentClientMs: 10_000,
  halfOpenMs: 10_000,
  /** An open channel carries a datagram this often, so that its client knows that it works. */
  idleChannelMs: 500,
  voiceUpdateMs: 200,
  /** A call goes on for this long while no gateway can check it: as long as a player has to resume. */
  voiceGraceMs: 15_000,
  /** A gateway waits this long for the mirrors of the peers that a resuming client has named. */
  voiceWarmUpMs: 5000,
  iceRetryMs: 5000,
} as const;
