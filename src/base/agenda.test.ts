import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Agenda } from './agenda.js';

test('an agenda agrees with a map of its items', () => {
  const change = fc.record({ id: fc.nat(7), dueMs: fc.option(fc.nat(20)) });
  const agrees = (changes) => {
    const items = Array.from({ length: 8 }, (_, id) => ({ id, agendaPlace: -1 }));
    const [agenda, dues] = [new Agenda(), new Map()];
    for (const { id, dueMs } of changes) {
      if (dueMs === null) agenda.delete(items[id]);
      else agenda.set(items[id], dueMs);
      dues.set(id, dueMs ?? Infinity);
      expect(agenda.soonestMs).toBe(Math.min(...dues.values()));
      expect(new Set(agenda.dueBy(10))).toEqual(new Set(items.filter((item) => dues.get(item.id) <= 10)));
    }
  };
  fc.assert(fc.property(fc.array(change, { maxLength: 40 }), agrees), { seed: 1 });
});
