/** A constant string of the host's. Each VM makes it once, and then finds it without hashing its text. */
export class Name {
  private static count = 0;
  readonly id = Name.count++;

  /** Make these only as constants of a module. */
  constructor(readonly text: string) {}
}
