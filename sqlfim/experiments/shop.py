"""The demo's shop: made-up baskets with readable products."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sqlfim.experiments.quest import Patterns, fill

#: What is bought together, with how often.
ERRANDS = {
    "milk, bread, eggs, butter": 9,
    "milk, cereal, bananas": 6,
    "coffee, milk, sugar": 5,
    "spaghetti, tomato sauce, parmesan, minced beef, basil": 5,
    "bread, ham, cheddar, lettuce, mayonnaise": 5,
    "apples, bananas, oranges, grapes": 5,
    "beer, crisps, peanuts": 4,
    "chicken, rice, curry paste, coconut milk, onions": 4,
    "tomatoes, cucumber, feta, olives, olive oil": 4,
    "potatoes, carrots, onions, leeks": 4,
    "yogurt, granola, blueberries, honey": 3,
    "tortillas, avocados, salsa, black beans, limes": 3,
    "burger buns, minced beef, ketchup, cheddar, pickles": 3,
    "flour, sugar, eggs, butter, baking powder": 3,
    "tea, biscuits, milk": 3,
    "red wine, brie, crackers, grapes": 3,
    "pizza, cola, ice cream": 3,
    "salmon, lemons, dill, potatoes": 2,
    "noodles, soy sauce, ginger, tofu, spring onions": 2,
    "nappies, baby wipes, baby food": 2,
    "toothpaste, shampoo, soap": 2,
    "bagels, cream cheese, salmon": 2,
    "tomatoes, mozzarella, basil": 2,
    "gin, tonic water, limes": 1,
    "cat food, cat litter": 1,
    "charcoal, sausages, mustard, beer": 1,
}
#: What is bought on its own.
SUNDRIES = (
    "bin bags, batteries, broccoli, candles, chewing gum, chocolate, dish soap, dog food, flowers, "
    "garlic, hummus, jam, kitchen roll, lentils, light bulbs, mushrooms, newspaper, oats, "
    "orange juice, peas, pears, peppers, popcorn, salt, soup, sparkling water, spinach, "
    "strawberries, toilet paper, tuna, vinegar, washing powder"
)


def shop(baskets: int, seed: int) -> Iterator[pa.Table]:
    """Chunks of baskets: a few errands each, with things forgotten and things picked up."""
    weights = ERRANDS | dict.fromkeys(SUNDRIES.split(", "), 2)
    groups = pa.array([errand.split(", ") for errand in weights])
    products = groups.flatten().dictionary_encode()
    patterns = Patterns(
        sizes=groups.value_lengths().to_numpy(),
        items=products.indices.to_numpy(),
        weights=np.array(list(weights.values())),
        corruption=np.full(len(weights), 0.4),
    )
    for chunk in fill(patterns, baskets, 7, None, np.random.default_rng(seed)):
        names = pa.DictionaryArray.from_arrays(chunk.values, products.dictionary)
        yield pa.table({"items": pa.ListArray.from_arrays(chunk.offsets, names)})
