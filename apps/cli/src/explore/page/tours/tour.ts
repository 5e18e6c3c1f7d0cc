/** A tour is only commands and words. What is drawn is whatever the engine makes of the commands. */
export interface Tour {
  id: string;
  tab: string;
  /** Its heading in the menu. */
  group: 'Streams' | 'Strings' | 'Collections' | 'Redis 8';
  title: string;
  /** The part at which its keys open, if not their usual one. */
  part?: string;
  steps: Step[];
}

interface Step {
  title: string;
  /** Backticks mark code. */
  text: string;
  commands: string[];
}

export function step(title: string, text: string, ...commands: string[]): Step {
  return { title, text, commands };
}
