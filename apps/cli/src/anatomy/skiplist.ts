import { formatDouble } from '@russet/bytes';
import { NOWHERE, type ReadonlySortedSet } from '@russet/containers/internals';
import { plural } from '../common/text';
import { type Alignment, alignmentOf, printOf } from './changes';
import { shown } from './fields';
import { type Members, NOUNS, soughtMember, UNITS } from './members';
import type { Changeable, Dissection, View } from './model';
import { pageOf } from './pages';
import { placesOf } from './places';
import type { Occasion, Specimen, Spot } from './specimen';

export const HEAD_RANK = -1;

export interface Link extends Changeable {
  /** The ranks that it advances, or 0 where it leads nowhere. */
  span: number;
}

export interface Tower extends Changeable {
  rank: number;
  member: string;
  score: string;
  /** From level 0 up. */
  links: Link[];
}

export interface SkiplistStructure {
  kind: 'skiplist';
  head: Link[];
  nodes: Tower[];
  search?: { level: number; rank: number }[];
}

/** A link is as it was if it joins two old members that were as far apart. */
function linksOf(rank: number, spans: number[], alignment: Alignment | undefined): Link[] {
  const originOf = (at: number) => (at === HEAD_RANK ? at : (alignment?.originOf(at) ?? Number.NaN));
  return spans.map((span) => ({
    span,
    isChanged: alignment && originOf(rank + span) - originOf(rank) !== span,
  }));
}

function findingOf(name: string, search: SkiplistStructure['search']): string {
  if (!search) return `There is no member ${name}.`;
  const hops = search
    .slice(1)
    .map(({ rank }, i) => rank - search[i].rank)
    .filter((span) => span > 0);
  const { rank } = search[search.length - 1];
  const sum = hops.length > 1 ? `Their spans, ${hops.join(' + ')}, add up to` : 'Its span is';
  return `The search follows ${plural(hops.length, 'link')} to ${name}. ${sum} ${rank + 1}, so its rank from 0 is ${rank}.`;
}

export class Skiplist implements Specimen<Members> {
  constructor(private readonly set: ReadonlySortedSet) {}

  remember(): Members {
    const { ranking, cell } = this.set;
    const prints: number[] = [];
    for (let at = ranking.placeAt(0); at !== NOWHERE; at = ranking.step(at, false))
      prints.push(printOf(ranking.memberAt(at), undefined, ranking.scoreAt(at), cell.context.hashSeed));
    return { prints };
  }

  locate(view: View, occasion: Occasion<Members>): Spot | undefined {
    const position = alignmentOf(occasion.change)?.position;
    if (position !== undefined) return { position };
    const sought = soughtMember(view, occasion);
    const rank = sought && this.set.rank(sought);
    return rank === undefined ? undefined : { position: rank, isFound: true };
  }

  dissect(view: View, occasion: Occasion<Members>): Dissection {
    const { set } = this;
    const page = pageOf(view, set.size, UNITS.zset);
    const sought = soughtMember(view, occasion);
    const description = set.describe(page.from, page.count, sought);
    if (description.encoding !== 'skiplist') throw new TypeError('The sorted set is still packed');
    const { levels, head, nodes, search } = description.skiplist;
    const alignment = alignmentOf(occasion.change);
    const members = nodes.map(({ rank, member, score }) => ({
      member: shown(member, view.clip),
      score,
      isChanged: alignment?.isNew(rank),
      isSought: rank === search?.at(-1)?.rank,
    }));
    const towers = nodes.map(({ rank, score, spans }, i): Tower => {
      const { member, isChanged } = members[i];
      return { rank, member, isChanged, score: formatDouble(score), links: linksOf(rank, spans, alignment) };
    });
    // A score is read from the dict, with no walk along the links.
    const isWalked = view.sought !== undefined || occasion.command?.name.endsWith('rank');
    return {
      facts: { members: set.size, levels },
      headroom: [],
      page,
      structure: {
        kind: 'skiplist',
        head: linksOf(HEAD_RANK, head, alignment),
        nodes: towers,
        search: isWalked ? search : undefined,
      },
      seeks: NOUNS.zset,
      finding: sought && isWalked ? findingOf(shown(sought.view(), view.clip), search) : undefined,
      places: placesOf(members),
    };
  }
}
