import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { Slice } from '@russet/bytes';
import type { Catalog } from '../../catalog/catalog';
import { type Command, words } from '../../catalog/command';
import { type Denial, RuleError, Selector } from './selector';

const SEVERITY = { command: 0, key: 1, channel: 2 };

function digestOf(password: Slice): string {
  return bytesToHex(sha256(password.view()));
}

/** Takes the same time wherever two digests differ. */
function areEqual(a: string, b: string): boolean {
  let difference = 0;
  for (let i = 0; i < a.length; i++) difference |= a.charCodeAt(i) ^ b.charCodeAt(i);
  return difference === 0;
}

/** Joins the words of each `(selector)` into one rule. */
export function groupRules(parts: string[]): string[] {
  const rules: string[] = [];
  let open: string[] = [];
  for (const part of parts) {
    if (open.length === 0 && !part.startsWith('(')) {
      rules.push(part);
    } else if (part.endsWith(')')) {
      rules.push([...open, part].join(' '));
      open = [];
    } else {
      open.push(part);
    }
  }
  if (open.length > 0) throw new RuleError(`Unmatched parenthesis in acl selector starting at '${open[0]}'.`);
  return rules;
}

export class User {
  isEnabled = false;
  needsPassword = true;
  /** SHA-256, in hex. */
  passwords: string[] = [];
  payloadFlag = 'sanitize-payload';
  /** The first is the root selector. */
  selectors: Selector[];

  constructor(
    readonly name: string,
    private readonly catalog: Catalog,
    /** acl-pubsub-default. */
    private readonly channelDefault: string,
  ) {
    this.selectors = [this.newSelector()];
  }

  get allowsEverything(): boolean {
    return this.selectors[0].allowsEverything;
  }

  get flags(): string[] {
    return [this.isEnabled ? 'on' : 'off', ...(this.needsPassword ? [] : ['nopass']), this.payloadFlag];
  }

  /** Rules that make a new user into this one. */
  rules(): string[] {
    const [root, ...others] = this.selectors;
    return [
      ...this.flags,
      ...this.passwords.map((digest) => `#${digest}`),
      ...words(String(root)),
      ...others.map((other) => `(${other})`),
    ];
  }

  /** A line of an ACL file. */
  toString(): string {
    return ['user', this.name, ...this.rules()].join(' ');
  }

  /** Throws `RuleError`. */
  apply(rule: string): void {
    const word = rule.toLowerCase();
    if (word === 'on' || word === 'off') this.isEnabled = word === 'on';
    else if (word === 'nopass' || word === 'resetpass') this.setPasswords([], word === 'resetpass');
    else if (word === 'sanitize-payload' || word === 'skip-sanitize-payload') this.payloadFlag = word;
    else if (word === 'clearselectors') this.selectors.length = 1;
    else if (word === 'reset') Object.assign(this, new User(this.name, this.catalog, this.channelDefault));
    else if (/^[<>#!]/.test(rule)) this.applyPasswordRule(rule[0], rule.slice(1));
    else if (/^\(.*\)$/s.test(rule)) this.selectors.push(this.newSelector(words(rule.slice(1, -1))));
    else if (rule !== '') this.selectors[0].apply(rule);
  }

  accepts(password: Slice): boolean {
    const digest = digestOf(password);
    const matches = this.passwords.filter((known) => areEqual(known, digest));
    return this.isEnabled && (!this.needsPassword || matches.length > 0);
  }

  /** Undefined if any selector allows the command; otherwise the denial that got furthest. */
  check(command: Command, args: Slice[]): Denial | undefined {
    let worst: Denial | undefined;
    for (const selector of this.selectors) {
      const denial = selector.check(command, args);
      if (denial === undefined) return undefined;
      if (
        worst === undefined ||
        (SEVERITY[denial.reason] - SEVERITY[worst.reason] || denial.index - worst.index) > 0
      )
        worst = denial;
    }
    return worst;
  }

  private newSelector(rules: string[] = []): Selector {
    const selector = new Selector(this.catalog);
    for (const rule of [this.channelDefault, ...rules]) selector.apply(rule);
    return selector;
  }

  private setPasswords(passwords: string[], needsPassword: boolean): void {
    this.passwords = passwords;
    this.needsPassword = needsPassword;
  }

  private applyPasswordRule(sign: string, text: string): void {
    const isDigest = sign === '#' || sign === '!';
    if (isDigest && !/^[0-9a-f]{64}$/.test(text)) {
      throw new RuleError(
        'The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters',
      );
    }
    const digest = isDigest ? text : digestOf(Slice.fromLatin1(text));
    if (sign === '>' || sign === '#') this.setPasswords([...new Set([...this.passwords, digest])], true);
    else if (this.passwords.includes(digest))
      this.passwords = this.passwords.filter((known) => known !== digest);
    else throw new RuleError('The password you are trying to remove from the user does not exist');
  }
}
