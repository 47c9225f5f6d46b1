"""Endless English sentences from a small grammar, with words chosen to cover the sounds of the language."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator

# Choices are separated by bars. A word in braces is replaced by one of its own choices.
GRAMMAR = {
    "sentence": """{clause}. | {clause} {place}. | {clause} {time}. | {time}, {clause}.
        | {who} {acted} {place}. | {clause}, {link} {who} {acted}.
        | {who} {acted} {manner}, {link} {clause}. | {asking} {who} {do} {what}?
        | please {do} {what} {time}. | {who} {might} {do} {what} {place}. | {what} is {quality}.
        | {what}. | is {what} too {quality}? | do not {do} {what}! | {remark}. | {remark}, {clause}.
        | {number} {things}. | {who} said that {what} was {quality} and {quality}.
        | there are {number} {things} {place}.""",
    "clause": "{who} {did} {what} | {who} {did} {number} {things} | {who} {manner} {did} {what}",
    "who": "{name} | the {person} | {which} {trait} {person} | {which} {person} | {pronoun}",
    "what": "{which} {thing} | {which} {quality} {thing} | {name}'s {thing}",
    "place": "{near} the {site} | {near} {which} {quality} {site}",
    "which": "the | this | that | my | your | our | their | her | his | another | every",
    "pronoun": "I | we | you | they | she | he | nobody | someone",
    "name": """Alice | Bruno | Charlotte | David | Edith | Felix | George | Hannah | Ivan | Joyce | Keith
        | Lucy | Martha | Nigel | Oscar | Phoebe | Quentin | Ruth | Sasha | Thomas | Ursula | Victor
        | Wendy | Zoe""",
    "person": """baker | judge | nurse | pilot | teacher | child | sailor | lawyer | chef | neighbor
        | author | musician | engineer | farmer | uncle | daughter | thief | queen | visitor | boy
        | woman | doctor | photographer | guard | student | cousin | shepherd | mechanic | scientist
        | king | librarian""",
    "trait": """young | cheerful | anxious | brave | curious | sleepy | proud | gentle | foolish
        | thoughtful | jealous | patient | hungry | polite | nervous | loyal | shy | clever | weary
        | honest | joyful""",
    "thing": """kettle | violin | blanket | jacket | mirror | compass | basket | ladder | umbrella
        | treasure | engine | bicycle | cushion | feather | journal | sandwich | toy | wheel | spoon
        | glove | brush | coin | envelope | hammer | orange | puzzle | rope | scarf | telescope | vase
        | whistle | yacht | zipper | book | chair | drum | flag | guitar | knife | lamp | map | necklace
        | oven | photograph | quilt | ring | box | thermometer | towel | television | cabbage | machine
        | newspaper | shelf | watch | saucer | cube""",
    "things": """apples | bridges | candles | dishes | eggs | forks | grapes | horses | islands | jars
        | keys | leaves | moths | notes | oysters | peaches | questions | roses | shells | trucks
        | voices | wolves""",
    "quality": """red | yellow | purple | beige | green | blue | brown | huge | tiny | smooth | rough
        | heavy | ancient | fragile | wooden | silver | strange | useful | noisy | empty | frozen | thick
        | thin | sharp | round | square | cheap | expensive | unusual | dusty | bright | warm | moist
        | crooked | splendid""",
    "site": """garden | harbor | kitchen | garage | church | meadow | village | station | forest
        | mountain | theater | river | library | beach | tower | school | market | valley | hospital
        | cottage | airport""",
    "near": "in | near | behind | beside | beyond | outside | above | below | around | opposite",
    "did": """found | bought | carried | dropped | measured | painted | washed | borrowed | chose | hid
        | sold | threw | fixed | weighed | brought | took | examined | polished | wrapped | destroyed
        | enjoyed | lost | pushed | squeezed | remembered | described | gathered | exchanged | counted
        | grabbed | viewed""",
    "do": """open | move | bring | choose | measure | fetch | clean | hold | lift | share | use | paint
        | pull | guard | join | throw | avoid | deliver | judge | shake | weigh | search | touch | return
        | forget""",
    "acted": """laughed | waited | sang | whispered | shouted | danced | slept | vanished | arrived
        | yawned | listened | worked | breathed | jumped | smiled | stood | argued | wandered | coughed
        | agreed""",
    "manner": """slowly | quickly | quietly | usually | eagerly | rarely | gladly | suddenly | carefully
        | proudly | finally | casually | thankfully | always | never""",
    "time": """today | at noon | before dawn | after lunch | on Thursday | in June | at midnight
        | on Monday | this evening | in the spring | during the storm | in August | at {number} o'clock
        | once again""",
    "number": "two | three | four | five | six | seven | eight | nine | ten | eleven | twelve",
    "link": "and | but | so | because | although | while | until | and then",
    "asking": "did | will | could | should | why did | when will | how would | where can",
    "might": "will | might | should | must | cannot | would rather | used to | ought to",
    "remark": """yes | no | hello | good morning | thank you | of course | well | however | goodbye
        | oh dear | excuse me | all right | in fact | perhaps | as usual""",
}
CHOICES = {name: [" ".join(choice.split()) for choice in text.split("|")] for name, text in GRAMMAR.items()}


def expand(name: str, generator: random.Random) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: expand(match[1], generator), generator.choice(CHOICES[name]))


def generate(seed: int) -> Iterator[str]:
    """Never repeats a sentence."""
    generator = random.Random(seed)
    seen = set()
    while True:
        sentence = expand("sentence", generator)
        if sentence not in seen:
            seen.add(sentence)
            yield sentence[0].upper() + sentence[1:]
