"""The demo's shop: made-up orders of readable products, with prices, aisles and dates."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
#: Each aisle's products, with their prices.
AISLES = {
    "baby": "baby food 1.29, baby wipes 1.99, nappies 8.99",
    "bakery": "bagels 1.89, bread 1.49, burger buns 1.39, tortillas 1.69",
    "breakfast": (
        "cereal 2.79, coffee 4.99, granola 3.29, honey 3.49, jam 1.99, oats 1.19, tea 2.39"
    ),
    "dairy": (
        "brie 2.99, butter 2.19, cheddar 3.19, cream cheese 1.59, eggs 2.49, feta 1.99, milk 1.09, "
        "mozzarella 1.29, parmesan 4.49, yogurt 0.99"
    ),
    "drinks": (
        "beer 5.49, cola 1.79, gin 17.99, orange juice 2.09, red wine 7.99, sparkling water 0.69, "
        "tonic water 1.19"
    ),
    "frozen": "ice cream 3.49, peas 1.29, pizza 3.79",
    "fruit": (
        "apples 2.19, avocados 1.89, bananas 1.09, blueberries 2.79, grapes 2.29, lemons 0.99, "
        "limes 0.99, oranges 1.99, pears 1.89, strawberries 2.99"
    ),
    "household": (
        "batteries 4.29, bin bags 1.99, candles 2.99, charcoal 5.99, dish soap 1.39, flowers 6.49, "
        "kitchen roll 2.29, light bulbs 3.99, newspaper 2.19, shampoo 2.79, soap 1.19, "
        "toilet paper 3.99, toothpaste 1.89, washing powder 6.99"
    ),
    "meat and fish": "chicken 5.49, ham 2.39, minced beef 4.29, salmon 6.79, sausages 3.19",
    "pantry": (
        "baking powder 0.89, black beans 0.79, coconut milk 1.39, curry paste 1.99, flour 0.99, "
        "ketchup 1.89, lentils 1.29, mayonnaise 1.99, mustard 1.09, noodles 1.19, olive oil 6.49, "
        "olives 1.79, pickles 1.49, rice 1.69, salsa 1.59, salt 0.59, soup 1.29, soy sauce 1.69, "
        "spaghetti 0.99, sugar 1.09, tomato sauce 1.39, tuna 1.49, vinegar 0.99"
    ),
    "pets": "cat food 4.79, cat litter 4.99, dog food 5.99",
    "snacks": (
        "biscuits 1.29, chewing gum 0.89, chocolate 1.79, crackers 1.49, crisps 1.69, hummus 1.39, "
        "peanuts 1.59, popcorn 1.19"
    ),
    "vegetables": (
        "basil 1.19, broccoli 0.99, carrots 0.69, cucumber 0.79, dill 0.99, garlic 0.49, "
        "ginger 0.69, leeks 1.29, lettuce 0.89, mushrooms 1.39, onions 0.89, peppers 1.59, "
        "potatoes 1.79, spinach 1.49, spring onions 0.69, tofu 2.19, tomatoes 1.69"
    ),
}
#: The orders are spread evenly over this many days from the first.
FIRST_DAY, DAYS = np.datetime64("2024-01-01"), 366
#: A basket has about this many products, and an errand loses one more of its own with this chance.
BASKET_LENGTH, FORGETFULNESS = 7, 0.4


def products() -> pa.Table:
    """The shop's list of (product, aisle, price)."""
    entries = [
        (aisle, *entry.rsplit(" ", 1)) for aisle in AISLES for entry in AISLES[aisle].split(", ")
    ]
    return pa.Table.from_pylist(
        [{"product": name, "aisle": aisle, "price": float(price)} for aisle, name, price in entries]
    )


def shop(baskets: int, seed: int) -> Iterator[pa.Table]:
    """Chunks of baskets: a few errands each, with things forgotten and things picked up."""
    weights = ERRANDS | dict.fromkeys(SUNDRIES.split(", "), 2)
    groups = pa.array([errand.split(", ") for errand in weights])
    sold = groups.flatten().dictionary_encode()
    listed = products()
    prices = listed["price"].combine_chunks().take(pc.index_in(sold.dictionary, listed["product"]))
    patterns = Patterns(
        sizes=groups.value_lengths().to_numpy(),
        items=sold.indices.to_numpy(),
        weights=np.array(list(weights.values())),
        corruption=np.full(len(weights), FORGETFULNESS),
    )
    made = 0
    for chunk in fill(patterns, baskets, BASKET_LENGTH, None, np.random.default_rng(seed)):
        names = pa.DictionaryArray.from_arrays(chunk.values, sold.dictionary)
        days = pa.array(FIRST_DAY + (made + np.arange(len(chunk))) * DAYS // baskets)
        made += len(chunk)
        yield pa.table(
            {
                "items": pa.ListArray.from_arrays(chunk.offsets, names),
                "worth": pa.ListArray.from_arrays(chunk.offsets, prices.take(chunk.values)),
                "kept": pa.StructArray.from_arrays([days], ["date"]),
            }
        )
