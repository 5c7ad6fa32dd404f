// The backend's topics on the bus. A hub listens to an account's while it has a peer of it, which is what "online" means.

export const accountTopic = (account: string): string => `account:${account}`;
/** Carries nothing. It is heard while that peer has `social` open. */
export const presenceTopic = (peer: string): string => `present:${peer}`;
export const SHELF_TOPIC = 'shelf';
