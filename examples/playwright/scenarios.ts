// Written by `criteria-review generate`. DO NOT EDIT.
//
// To change a title or a step, edit the document that its `source` names,
// then run the command again.
//
// IDs and steps are literal types. A test that cites one stops compiling
// once the document says something else, which is the cue to read that
// test again.

export const STANDARD_VERSION = '1.3.0';

export const SCENARIOS = {
  'CART-ADD-001': {
    id: 'CART-ADD-001',
    tag: '@CART-ADD-001',
    title: 'Adding an item',
    titleDisplay: 'Adding an item',
    feature: 'Basket',
    status: 'derived',
    persona: 'Shopper',
    source: 'acceptance/basket.md',
    steps: [
      'Given an empty basket',
      'When the shopper adds a teapot',
      'Then the basket holds 1 item',
    ],
    stepsDisplay: [
      'Given an empty basket',
      'When the shopper adds a teapot',
      'Then the basket holds 1 item',
    ],
  },
} as const;

export type ScenarioKey = keyof typeof SCENARIOS;
export type Clause<K extends ScenarioKey> = (typeof SCENARIOS)[K]['steps'][number];
