/** A few rounds in `npm test`, and the full count in `npm run soak`. */
export const rounds = (few, full) => (process.env.MODE === "soak" ? full : few);
