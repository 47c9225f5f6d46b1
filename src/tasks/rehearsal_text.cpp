#include "tasks/rehearsal_text.h"

#include <array>
#include <string_view>

#include "io/random.h"
#include "text/language.h"
#include "text/unicode.h"

namespace tacodca::tasks {
namespace {

/// Words that are seldom stressed. The commonest stand here several times.
constexpr std::string_view kFunctionWords =
    "the the the the the the the the a a a a an of of of to to to and and and in in is is was was that it "
    "for on "
    "with as at by from or but not be are were been has have had do does did will would can could should may "
    "I I you you he she we they me him her us them my your his our their its this these those there here if "
    "so "
    "when what who how why where which all some any no up out off down into over than then very just don't "
    "it's";

constexpr std::string_view kContentWords =
    "able absent accident account ache acid acorn across actor admire adult advice afford afraid agent "
    "agree ahead airport alarm album alive allow almond alone aloud amaze amount anchor ancient angel anger "
    "ankle annoy answer anxious apart appear apple approve apron argue armchair army arrive arrow artist "
    "ashes asleep athlete attic August author autumn avenue avoid awake awful awkward baby bacon badge "
    "baggage baker balance balloon bamboo banana bandage banjo bargain barn barrel basement basket bath "
    "battle beach beard beauty bedroom beef beetle begged behave beige believe bell belong bench berry "
    "beyond bicycle biggest bird biscuit bishop bitter blade blame blanket blaze blind blink blood bloom "
    "blossom blouse blunt blush board boast boil bold bolt bone bonus book boot border borrow boss bother "
    "bottle bottom bought bounce boxes boyhood bracelet brain branch brass brave bread breathe breeze brick "
    "bridge brief bright broad broken bronze brook broom brother brown bruise brush bubble bucket budget "
    "buffalo build bulb bull bundle burden burn burst bush busy butcher butter button buzz cabbage cabin "
    "cactus cage calendar calf calm camel camera camp canal candle canyon captain carbon careful cargo "
    "carpet carriage carrot carve castle casual catch cattle caught cause cave ceiling cellar century "
    "certain chain chair chalk champion chance change channel chapter charge charm chase cheap cheek "
    "cheerful cheese cherry chest chew chicken chief child chimney chin chocolate choice choir choose chop "
    "church circle citizen claim clap class claw clay clean clerk clever cliff climb clinic clock cloth "
    "cloud clown club clue clumsy coach coal coast coat coffee coin collar college collision column comb "
    "comfort common company compare computer concert confuse control cook cool copper cord cork corner "
    "cottage cotton couch cough could count couple courage cousin cover coward crack cradle craft crane "
    "crash crawl crazy cream creature credit crew crime crisp crooked crop crowd crown cruel crumb crush "
    "crystal cube cucumber culture cupboard cure curious curl curtain curve cushion custom cute cycle daily "
    "dairy damage damp dance danger dark daughter dawn deaf debt decade December decide decision deep deer "
    "defend degree delay delight deliver dentist deny depth describe design desk destroy detail develop "
    "diamond diary different dig dinner direct dirt disease dish distance ditch dive division dizzy doctor "
    "dodge dollar dolphin donkey doorway double doubt dough dozen draft dragon drain drama drawer dream "
    "dress drift drill drink drive drop drown drum dry duck dull dusk dust duty dwarf dwell eager eagle "
    "early earth easy echo edge editor education effort eggs eighth elbow elder electric elephant eleven "
    "emerge emotion employ empty enemy energy engine enjoy enormous enough envelope equal error escape "
    "essay evening event evil exact example exchange excite excuse exercise exhaust exit expect expensive "
    "explain explosion express extra eyebrow fabric factory fade faint faith false family famous fancy "
    "farmer fashion fasten father fault favor feast feather February feeble fellow fence ferry fetch fever "
    "few fiction field fierce fifth figure film final finger finish firm fishing fist flag flame flash "
    "flavor fleet flesh flight float flock flood floor flour flute foam fog fold follow foolish football "
    "forbid forest forget fork formal fortune forward fountain fourth fox fraction fragile frame freedom "
    "freeze frequent fresh Friday friend frighten frog front frost frown fruit fuel full funny furnace "
    "furniture further fuse future gain gallery gallon game garage garden garlic gate gather gaze gear "
    "general gentle genuine gesture ghost giant gift giggle ginger giraffe girl glad glance glass glimpse "
    "globe gloomy glory glove glow glue goat golden golf goodness goose gossip govern gown grab grace "
    "gradual grain grammar grand grape grasp grass grateful gravel gray grease great greedy green grief "
    "grin grip grocer ground group growl growth guard guess guest guide guilty guitar gulf gym habit hair "
    "half hallway hammer handsome handle happen harbor hardly harmful harsh harvest hasty hatch haunt hawk "
    "hazard headache health heap heart heaven heavy hedge heel height helmet helpful herb hero hidden "
    "highway hill hinge history hobby hockey holiday hollow homework honest honey hood hook hope horizon "
    "horn horse hospital hotel hound hour huge human humble humor hundred hungry hunter hurry hurt husband "
    "hush ice idea idle ignore illness illusion image imagine immense improve inch include income indeed "
    "indoors industry infant injure ink innocent insect inside instant invent invite iron island issue itch "
    "item ivory jacket jail jam January jar jaw jazz jealous jeans jelly jewel job join joke jolly journal "
    "journey joyful judge jug juice July jump June jungle junior jury justice keen keeper kettle keyboard "
    "kick kidney kind kingdom kiss kitchen kite kitten knee knife knit knock knot knowledge label labor "
    "lace ladder lady lake lamb lamp landscape language lantern large later laugh launch laundry lawn "
    "lawyer layer lazy leaf league leak learn leather lecture ledge legal legend leisure lemon length "
    "lesson letter level liberty library lift lightning limb limit linen lion liquid listen little lizard "
    "load loaf lobster local lodge logic lonely loop loose lorry loud lounge lovely loyal lucky luggage "
    "lumber lunch lung luxury machine magazine magic magnet maiden major manage mansion maple marble March "
    "margin market marriage marsh mask massage master match matter meadow meal measure mechanic medal "
    "medicine melody melon melt member memory mention menu merchant mercy merge message metal method middle "
    "midnight mighty mild mile million mineral minor mirror mischief mission mistake mixture model modern "
    "modest moist moment Monday monkey monster month mood moonlight morning mosquito moss mother motion "
    "motor mountain mouse mouth movie muddy mule multiply murmur muscle museum mushroom music mustard "
    "mutter mystery myth nail napkin narrow nasty nation native nature naughty navy nearly neat neck needle "
    "neglect neighbor nephew nerve nest network neutral newspaper nickel niece nightmare ninth noble noise "
    "nonsense noodle noon normal northern nose notebook nothing notice novel November nudge number nurse "
    "nut oak oath obey observe obtain obvious occasion occupy ocean October odd offend office often oil "
    "ointment olive onion opera opinion oppose orange orbit orchard order ordinary organ original ornament "
    "orphan ostrich ounce outfit outline oval oven overflow owl owner oxygen oyster package paddle page "
    "painful painter palace pale palm pancake panic paper parade parcel pardon parent parrot partner "
    "passage passion pasture patch path patient pattern pause pavement payment peaceful peach peanut pearl "
    "pebble peculiar pencil penny people pepper perform perfume perhaps period person persuade phantom "
    "photograph phrase physical piano picnic picture pigeon pillow pilot pinch pipe pirate pitch pity pizza "
    "planet plank plastic plate pleasant pleasure pledge plenty plow pluck plumber plunge pocket poem point "
    "poison polar police polite pond pony popular porch portion possible postage potato pouch pound powder "
    "power practice praise prayer preach precious prefer prepare pressure pretend pretty price pride priest "
    "prince print prison private prize problem profit program promise proof proper protect proud prove "
    "public pudding puddle pull pulse pump punch pupil puppy purchase pure purple purpose purse push puzzle "
    "quaint quality quarrel quarter queen quench question quick quiet quilt quit quiz quote rabbit radio "
    "raft rage railway rainbow raise rally ranch random range rapid rarely rascal rather rattle raven razor "
    "reach ready realize reason recall receive recipe recover reduce reflect regard region regular rejoice "
    "relax relief remain remember remove repair repeat reply rescue respect result return reveal revenge "
    "review reward rhyme rhythm ribbon rice riddle ridge rifle rigid rinse ripe risk rival river roar roast "
    "robber robot rocket roof rookie rooster root rope rough round route royal rubber rude rug ruin ruler "
    "rumor rural rush rusty sack sacred saddle safety sailor salad salmon salt sample sandwich satisfy "
    "Saturday sauce sausage savage scale scarce scarf scatter scene scheme scholar school science scissors "
    "scold scoop score scout scramble scratch scream screen screw scrub search season second secret section "
    "secure seize seldom selfish senior sense sentence September serious servant session settle seventh "
    "severe shabby shadow shake shallow shame shape share shark sharp shave sheep shelf shelter shepherd "
    "shield shift shine shirt shiver shock shoe shook shop shore shoulder shout shovel shower shrimp shrink "
    "shrug shuffle shy sickness sigh signal silence silk silver simple sincere singer sister sixth size "
    "skate skeleton sketch skill skin skirt skull sky slam sled sleeve slender slice slide slight slipper "
    "slope slow smart smash smell smile smoke smooth snack snail snake snatch sneeze sniff snore snow soak "
    "soap soccer social sock sofa soft soil soldier solemn solid solve somewhere song soothe sorrow soup "
    "sour southern space spade sparkle sparrow speak special speech speed spell sphere spice spider spill "
    "spirit splash splendid split spoil sponge spoon sport spray spread spring sprinkle sprout square "
    "squash squeeze squirrel stable stadium staff stage stairs stamp standard starve station statue steady "
    "steam steel steep stew sticky stiff sting stir stitch stomach stone stood stool storm story stove "
    "straight strange strap straw stream street strength stretch strict strike string stripe stroke strong "
    "struggle stubborn student stuff stumble sturdy style subtle subway success sudden suffer sugar suggest "
    "suitcase summer Sunday sunshine supper supply support surface surgeon surprise surround survive "
    "swallow swamp swan sweater sweep sweet swell swift swim swing switch sword symbol syrup system table "
    "tailor talent tangle tank target task taste taught taxi teacher team tease teeth telephone television "
    "temper temple tempt tender tennis tenth terrible texture thank thaw theater theme theory thick thief "
    "thigh thimble thin thirsty thirty thorn thorough thought thousand thread threat thrill throat throne "
    "throw thrust thumb thunder Thursday ticket tidy tiger tight timber tiny tired tissue title toast "
    "tobacco toe together toilet tomato tomorrow tongue tonight tool tooth torch tortoise total touch tough "
    "tourist towel tower toy trace tractor trade traffic tragic trail traitor trap travel tray treasure "
    "treat tremble trial tribe trick trifle trim triumph troop tropical trouble trousers truck trumpet "
    "trunk trust truth tube Tuesday tulip tumble tune tunnel turkey turtle twelfth twenty twice twig twin "
    "twist type typical ugly umbrella unable uncle uniform union unique universe unknown unless unlock "
    "unusual upper upset upstairs urban urge useful usual utter vacant vacation vague valley value vanilla "
    "vanish vapor various vase vast vegetable vehicle veil velvet venture verb verse version vessel vest "
    "veteran victim victory video view village vine vinegar violet violin virtue visible vision visit "
    "visual vital vivid voice volcano volume vote vowel voyage wages wagon waist waiter wallet walnut "
    "wander wardrobe warmth warning wash wasp waste watch waterfall wave wax wealth weapon weary weather "
    "weave wedding wedge Wednesday weed weekend weigh welcome western whale wheat wheel whip whirl whisper "
    "whistle wholly wicked widow width wife wilderness willow window wine wing winter wipe wire wisdom wish "
    "witch wither witness wizard wolf woman wonder wooden wool worker world worm worry worse worth worthy "
    "wrap wreath wreck wrench wrinkle wrist writer wrong yacht yard yarn yawn year yeast yell yellow "
    "yesterday yield yogurt yolk young youth zeal zebra zero zinc zipper zone zoo asked baked blocks boxed "
    "breaks bulbs cakes called changed clothes crossed cups desks dogs dropped faced facts fields filled "
    "fixed gifts gloves helped hills hoped jobs judged kept kicked knives lamps laughed legs lifts lists "
    "looked loved marched mixed months moved named nests opened passed paths picked pushed reached robbed "
    "rolled rooms rubbed saved seemed shelves sixths slept slipped songs stopped strips talked tasks thinks "
    "tried trucks turned waved walked washed watched wished worked";

}  // namespace

bool reads_english(const text::TextSettings& text) {
  return text::is_english(text.language) && text.input != "phones";
}

std::vector<std::string> rehearsal_sentences(std::size_t count, std::uint64_t key) {
  constexpr std::array kEndings{".", ".", ".", ".", ".", ".", "?", "?", "!"};
  const auto function_words = text::split(kFunctionWords, ' ');
  auto content_words = text::split(kContentWords, ' ');
  io::shuffle(content_words, key);  // They are then taken in turn, so that each is heard.
  std::size_t taken = 0;
  std::uint64_t draws = 0;
  const auto below = [&](std::size_t limit) { return io::derive_key(~key, draws++) % limit; };

  std::vector<std::string> sentences(count);
  for (std::string& sentence : sentences) {
    for (std::size_t left = 1 + below(4) + below(3); left > 0; --left) {
      for (std::size_t small = (below(5) + 1) / 2; small > 0; --small)
        (sentence += function_words[below(function_words.size())]) += ' ';
      sentence += content_words[taken++ % content_words.size()];
      sentence += left == 1 ? kEndings[below(kEndings.size())] : below(9) == 0 ? ", " : " ";
    }
  }
  return sentences;
}

}  // namespace tacodca::tasks
