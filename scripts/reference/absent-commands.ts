export const ABSENT_COMMANDS: Record<string, string[]> = {};
