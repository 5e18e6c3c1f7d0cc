/** A tour is only commands and words. What is drawn is whatever the engine makes of the commands. */
export interface Tour {
  id: string;
  tab: string;
  title: string;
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
