// Where the bytes go, by channel and by field. Reading every packet twice has a cost, so it counts only while it is shown.
import type { PeerCore } from '../../peer/peer.js';
import { showBytes } from '../format.js';
import type { Subject } from '../subjects/subject.js';
import { Meter } from '../traffic/meter.js';
import type { Flow } from '../traffic/tally.js';
import { bar, element, freezeButton, hint } from '../widgets/dom.js';
import { Table } from '../widgets/table.js';
import type { View } from './view.js';

export function bytesView(peer: PeerCore, subject: Subject): View {
  const freeze = freezeButton();
  const [channels, fields] = ['Channel', 'Field'].map(
    (kind) =>
      new Table(`Bytes by ${kind.toLowerCase()}`, [kind, 'Sent', 'Received', 'In all'], {
        whenEmpty: 'Nothing has passed yet.',
        className: 'flows',
      }),
  ) as [Table, Table];
  let meter: Meter | undefined;
  return {
    title: 'Bytes',
    root: element(
      'div',
      {},
      bar('By channel', freeze.root),
      channels.root,
      ...(subject.scaleFor ? [bar('By field'), fields.root] : []),
      hint('Counted since this tab was chosen, over all links and with resends, before encryption.'),
    ),
    refresh() {
      if (meter === undefined || freeze.isFrozen) return;
      fill(channels, meter.channels.read(peer.env.nowMs()));
      fill(fields, meter.fields.read(peer.env.nowMs()));
    },
    setShown(isShown) {
      meter?.close();
      meter = isShown ? new Meter(peer, subject) : undefined;
    },
  };
}

function fill(table: Table, flows: readonly Flow[]): void {
  const allBytes = flows.reduce((sum, { totalBytes }) => sum + totalBytes, 0);
  table.show(flows, ({ name, sent, received, totalBytes }) => ({
    cells: [name, `${showBytes(sent)}/s`, `${showBytes(received)}/s`, showBytes(totalBytes)],
    share: totalBytes / allBytes,
  }));
}
