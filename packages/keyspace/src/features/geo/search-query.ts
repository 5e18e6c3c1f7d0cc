import { GeoArea, type Slice } from '@russet/bytes/internals';
import type { ReadonlySortedSet } from '@russet/containers/internals';
import { doubleArgument, integerArgument, quoted } from '../../arguments';
import { failure, SYNTAX_ERROR } from '../../errors';
import { readPosition, unitArgument } from './measures';

/** What sets the six search commands apart. */
export interface SearchForm {
  /** Where the centre comes from: the arguments after the key, or options as the shape then does too. */
  centre: 'position' | 'member' | 'options';
  stores: boolean;
}

const BAD_RADIUS = failure('need numeric radius');
const BAD_WIDTH = failure('need numeric width');
const BAD_HEIGHT = failure('need numeric height');

/** The arguments of a search. Meant to be reused. */
export class SearchQuery {
  readonly area = new GeoArea();
  withDistance = false;
  withHash = false;
  withPosition = false;
  /** 1 for nearest first, -1 for farthest first, 0 for as found. */
  order = 0;
  count = Number.POSITIVE_INFINITY;
  /** Whether to stop at the first `count` matches. */
  any = false;
  destination: Slice | undefined = undefined;
  storesDistance = false;
  private centreFrom: 'position' | 'member' | undefined = undefined;
  private shape: 'circle' | 'box' | undefined = undefined;

  /** How many details come with each member. */
  get detailCount(): number {
    return Number(this.withDistance) + Number(this.withHash) + Number(this.withPosition);
  }

  read(args: Slice[], form: SearchForm, set: ReadonlySortedSet | undefined): this {
    this.withDistance = this.withHash = this.withPosition = this.any = this.storesDistance = false;
    this.order = 0;
    this.count = Number.POSITIVE_INFINITY;
    this.destination = this.centreFrom = this.shape = undefined;
    for (let at = this.readFixed(args, form, set); at < args.length; ) {
      let taken = this.readListing(args, at);
      if (taken === 0 && form.centre === 'options') taken = this.readGeometry(args, at, set);
      if (taken === 0 && form.stores) taken = this.readStorage(args, at, form);
      if (taken === 0) throw SYNTAX_ERROR;
      at += taken;
    }
    this.validate(args[0], form);
    if (this.order === 0 && Number.isFinite(this.count) && !this.any) this.order = 1;
    return this;
  }

  /** Returns where the options start. */
  private readFixed(
    args: Slice[],
    { centre, stores }: SearchForm,
    set: ReadonlySortedSet | undefined,
  ): number {
    if (centre === 'options') {
      if (stores) this.destination = args[1];
      return stores ? 3 : 2;
    }
    if (centre === 'position') {
      readPosition(args, 2, this.area.centre);
      this.readCircle(args, 4);
      return 6;
    }
    this.centreOn(args[2], set);
    if (set !== undefined) this.readCircle(args, 3);
    return 5;
  }

  // Each of the next three returns how many arguments it took, which is 0 for an option that is not its own.

  private readListing(args: Slice[], at: number): number {
    const option = args[at];
    if (option.is('count') && at + 1 < args.length) {
      this.count = integerArgument(args[at + 1]);
      if (this.count <= 0) throw failure('COUNT must be > 0');
      return 2;
    }
    if (option.is('withdist')) this.withDistance = true;
    else if (option.is('withhash')) this.withHash = true;
    else if (option.is('withcoord')) this.withPosition = true;
    else if (option.is('any')) this.any = true;
    else if (option.is('asc')) this.order = 1;
    else if (option.is('desc')) this.order = -1;
    else return 0;
    return 1;
  }

  private readGeometry(args: Slice[], at: number, set: ReadonlySortedSet | undefined): number {
    const option = args[at];
    const left = args.length - at;
    if (option.is('frommember') && left >= 2 && this.centreFrom !== 'position') {
      this.centreOn(args[at + 1], set);
      return 2;
    }
    if (option.is('fromlonlat') && left >= 3 && this.centreFrom !== 'member') {
      readPosition(args, at + 1, this.area.centre);
      this.centreFrom = 'position';
      return 3;
    }
    if (option.is('byradius') && left >= 3 && this.shape !== 'box') {
      this.readCircle(args, at + 1);
      return 3;
    }
    if (option.is('bybox') && left >= 4 && this.shape !== 'circle') {
      this.readBox(args, at + 1);
      return 4;
    }
    return 0;
  }

  private readStorage(args: Slice[], at: number, { centre }: SearchForm): number {
    const storesDistance = args[at].is('storedist');
    const namesKey = centre !== 'options';
    if (!storesDistance && !(namesKey && args[at].is('store'))) return 0;
    this.storesDistance = storesDistance;
    if (!namesKey) return 1;
    this.destination = args[at + 1];
    return at + 1 < args.length ? 2 : 0;
  }

  /** A missing key has no matches wherever the centre is, so any member will do for it. */
  private centreOn(member: Slice, set: ReadonlySortedSet | undefined): void {
    const score = set === undefined ? 0 : set.score(member);
    if (score === undefined) throw failure('could not decode requested zset member');
    this.area.centre.decode(score);
    this.centreFrom = 'member';
  }

  private readCircle(args: Slice[], at: number): void {
    const radius = doubleArgument(args[at], BAD_RADIUS);
    if (radius < 0) throw failure('radius cannot be negative');
    this.area.circle(radius, unitArgument(args[at + 1]));
    this.shape = 'circle';
  }

  private readBox(args: Slice[], at: number): void {
    const width = doubleArgument(args[at], BAD_WIDTH);
    const height = doubleArgument(args[at + 1], BAD_HEIGHT);
    if (width < 0 || height < 0) throw failure('height or width cannot be negative');
    this.area.box(width, height, unitArgument(args[at + 2]));
    this.shape = 'box';
  }

  private validate(name: Slice, { centre }: SearchForm): void {
    if (this.destination !== undefined && this.detailCount > 0) {
      const culprit = centre === 'options' ? 'GEOSEARCHSTORE' : 'STORE option in GEORADIUS';
      throw failure(`${culprit} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
    }
    if (centre === 'options' && this.centreFrom === undefined) {
      throw failure(`exactly one of FROMMEMBER or FROMLONLAT can be specified for ${quoted(name)}`);
    }
    if (centre === 'options' && this.shape === undefined) {
      throw failure(`exactly one of BYRADIUS and BYBOX can be specified for ${quoted(name)}`);
    }
    if (this.any && !Number.isFinite(this.count)) throw failure('the ANY argument requires COUNT argument');
  }
}
