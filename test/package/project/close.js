// Closes a peer in mid-dial, while the hub that was given goes on, and prints what still keeps the process alive.
import { connect } from 'playmesh';

const [a, b] = [await connect(process.argv[2]), await connect(process.argv[2])];
a.channel('data').send(b.id, new Uint8Array(1));
b.channel('data').send('ab'.repeat(16), new Uint8Array(1));
await Promise.all([a.close(), b.close()]);

// A timer that does not hold the process fires only if something else does.
setTimeout(() => console.log(process.getActiveResourcesInfo().join()), 2000).unref();
