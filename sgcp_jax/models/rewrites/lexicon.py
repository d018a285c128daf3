"""What the rules know of single verbs and nouns."""

from sgcp_jax.syntax.english.phrases import word_set

# A noun phrase after one of these is no object, or is one that cannot become a subject.
NO_PASSIVE = word_set(
    """be have get become seem look feel taste smell sound appear remain stay prove cost weigh last lack resemble
    equal fit suit total contain comprise consist mean matter let want wish hope think say go come arrive sleep die
    live stand sit lie rise fall happen occur belong exist wait travel laugh smile cry rain snow disappear vanish
    depart befit boast possess number average span border mind like flee escape"""
)
STRAINED_IN_THE_PASSIVE = word_set(
    """need know love hate prefer enjoy do take make leave reach miss meet marry refer drive join wear speak play try
    keep turn face"""
)
# These have an object in "ran the shop", and a measure in "ran a mile".
ALSO_WITH_A_MEASURE = word_set(
    "run walk swim drive fly grow gain drop climb jump measure take hold seat turn work move lose increase shrink ride"
)
MEASURES = word_set(
    """mile kilometre kilometer km metre meter centimetre centimeter inch foot yard kilo kilogram pound litre liter
    gallon degree percent cent % point way home weight"""
)
# A verb and its preposition, whose noun may become the subject: "was looked after".
PREPOSITIONAL = word_set(
    """look_after look_into look_at deal_with laugh_at rely_on depend_on care_for agree_on agree_to approve_of pay_for
    break_into run_over talk_about account_for listen_to attend_to refer_to object_to vote_on call_for ask_for shout_at
    operate_on tamper_with dispose_of comment_on respond_to see_to send_for insist_on look_for think_of hear_of"""
)
# "Gave her the key" is "gave the key to her".
GIVING = word_set(
    """give send show offer hand lend pass sell teach owe award grant promise mail email post text throw bring pay feed
    serve read assign issue forward tell write"""
)
MOVING = word_set("add put move transfer donate deliver return carry take submit attach connect upload translate")
# "Baked her a cake" is "baked a cake for her".
PROCURING = word_set("buy bake cook build book find get order knit fetch reserve pour draw sing play")
# After these, the first of two noun phrases is the object, though it can take no "to".
NAMING = word_set(
    "appoint elect name call make crown declare consider vote ask charge fine deny refuse allow prescribe spare label"
)
# Nouns that say by what means, in "sent by post".
MEANS = word_set(
    """post mail email e-mail phone telephone fax text hand car bus train plane air sea boat ship road rail bike
    bicycle taxi ferry helicopter ambulance courier lorry truck card cheque check cash transfer debit mistake accident
    chance force design default name size date colour color half candlelight heart far machine vote ballot weight
    price age experience category type ear eye sight touch surprise rote luck choice nature birth marriage
    appointment invitation request subscription auction lottery lot daylight torchlight moonlight satellite cable"""
)
# Nouns that say by how much, in "beaten by two goals" and "sold by the dozen".
MARGINS = word_set("goal wicket run length margin landslide majority whisker dozen hundred thousand bottle slice")
# With a verb of holding, these say where, in "grabbed by the arm".
HANDLES = word_set("arm hand wrist elbow shoulder neck throat hair collar sleeve tail leg ankle handle scruff")
HOLDING = word_set("grab take hold seize pull drag lead catch lift grip carry hang")
# Nouns that say where, in "left by the door".
PLACES = word_set(
    """door window gate entrance exit wall fence river lake pond sea shore beach road roadside side fireplace fire bed
    sink pool station counter desk table stairs path harbour harbor canal stream radiator till fountain bridge tree
    shed garage church park stove hedge bench"""
)
# After an agent, "at the" and one of these says when or how it acted, and not which agent it was.
OCCASIONS = word_set(
    """concert party meeting ceremony wedding half round final match game auction conference trial detail secret error
    way"""
)
# Verbs after which "by" and one of those nouns most likely says where.
PLACING = word_set(
    """place put park leave locate situate find build seat plant stack pile hang set store keep stand tie moor pitch
    bury hide install erect hold see spot take drop position display serve lay"""
)
# After these it says where, unless a person follows.
LEAVING = word_set("place put park leave locate situate seat stack pile stand moor pitch")
# These take an infinitive without "to" in the active, and with it in the passive: "made him wait".
WITH_A_BARE_INFINITIVE = word_set("make see hear watch notice feel")
# A phrase of place after one of these completes the verb, and so cannot move.
NEEDING_A_PLACE = word_set(
    """be put place live depend rely focus look base believe result arrive stay sit stand lie leave keep hang lay set
    invest participate specialise specialize succeed insist count concentrate comment work call agree decide land get
    go come remain belong end stare smile laugh point aim shout knock spend store hide install include locate situate
    involve interest add write throw drop pour load log sign check turn take rest have reside settle consist engage"""
)
# A clause after one of these is what is asked, known or said: "asked if it hurt".
TAKING_A_QUESTION = word_set(
    """ask wonder know see check tell remember forget decide doubt say explain mind care matter enquire inquire
    determine confirm recall discuss learn hear understand guess show find test notice predict announce choose
    specify verify figure sure unsure certain clear unclear idea question hate love like wait"""
)
