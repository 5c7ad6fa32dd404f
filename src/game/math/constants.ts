// Irrational numbers to more than one double's precision. The test beside this file derives each from its series.

/** Each part is the double nearest to what the parts before it leave of π/2. */
export const HALF_PI = 1.5707963267948966;
export const HALF_PI_TAIL = 6.123233995736766e-17;
export const HALF_PI_SECOND_TAIL = -1.4973849048591698e-33;

// The largest double spends 1,024 of these bits, cancellation up to 62, and the rest are the answer.
export const HALF_PI_FRACTION_BITS = 1184;
export const HALF_PI_DIGITS =
  '0x1921fb54442d18469898cc51701b839a252049c1114cf98e804177d4c76273644a29410f31c6809bbdf2a33679a74863660' +
  '5614dbe4be286e9fc26adadaa3848bc90b6aecc4bcfd8de89885d34c6fdad617feb96de80d6fdbdc70d7f6b5133f4b5d3e4' +
  '822f8963fcc9250cca3d9c8b67b8400f97142c77e0b31b4906c38aba734d22c7f51fa499ebf06caba47b9475b2c38c5e6ac';

/** Cut to 40 bits, so that its product with the exponent of any double is exact. */
export const LN2_HEAD = 0.6931471805592082;
export const LN2_TAIL = 7.371002565167799e-13;

/** The arctangents of 0, 1/4, 2/4, 3/4 and 1. */
export const ATAN_OF_QUARTERS = [0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844, 0.7853981633974483];
export const ATAN_OF_QUARTERS_TAILS = [
  0, 1.0698755618734451e-17, 2.2698777452961687e-17, 1.5834785051444286e-17, 3.061616997868383e-17,
];
