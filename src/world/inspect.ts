// The overlay as one peer sees it, as plain data.
import { distance } from '../space/geometry.js';
import { cellOf } from '../space/voronoi.js';
import type { Overlay } from './overlay.js';
import type { WorldInfo } from './types.js';

export function inspect({ rules, self, view, contacts, ties }: Overlay): WorldInfo {
  const live = [...contacts.all()].filter(({ best }) => best);
  const sites = [self, ...live];
  return {
    cell: cellOf(self, live, rules),
    zone: rules.tiling?.cornersOf(rules.tiling.centreOf(self)),
    contacts: live.map((contact) => {
      const { id, x, y, hops, isEnclosing, report } = contact;
      const cell = cellOf(contact, sites, rules);
      const boundary = cell.some((corner) => distance(self, corner) > view.reach);
      return { id, x, y, hops, enclosing: isEnclosing, boundary, leads: report.stance.post !== undefined, cell };
    }),
    links: ties.size,
    linksMade: ties.made,
  };
}
