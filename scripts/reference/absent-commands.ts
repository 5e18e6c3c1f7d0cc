const names = (list: string) => list.split(/\s+/);

/** What Redis 8.8 has and Russet lacks, by area. A test holds this to a real server's COMMAND LIST. */
export const ABSENT_COMMANDS: Record<string, string[]> = {
  Cluster: names('trimslots'),
  Server: names('failover hotkeys'),
};
