const names = (list: string) => list.split(/\s+/);

/** What Redis 8.8 has and Russet lacks, by area. A test holds this to a real server's COMMAND LIST. */
export const ABSENT_COMMANDS: Record<string, string[]> = {
  Arrays:
    names(`arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset
    arnext arop arring arscan arseek arset`),
  'Vector sets': names(
    'vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim',
  ),
  Cluster: names('trimslots'),
  Server: names('failover hotkeys'),
};
