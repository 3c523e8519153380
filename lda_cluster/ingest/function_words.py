"""Function words, where the stop list library falls short: its English list drops `fire` and `computer`, its Greek
one is of Ancient Greek, its Russian one drops `life` and `year`, and some others lack their commonest words."""

# ruff: noqa: RUF001 (Greek and Cyrillic letters are meant)

ENGLISH = """
a about above according accordingly across after afterwards again against al albeit all almost along already also
although always am amid among amongst an and another any anybody anyhow anyone anything anyway anywhere are aren around
as at be became because become becomes becoming been before beforehand behind being below beneath beside besides between
beyond both but by can cannot could couldn despite did didn do does doesn doing don done down due during each eg eight
either else elsewhere enough especially et etc even ever every everybody everyone everything everywhere except few five
for former formerly four from further furthermore get gets getting got had hadn has hasn have haven having he hence her
here hereby herein hers herself him himself his how however i ie if in indeed instead into is isn it its itself just
latter least less let like ll many may maybe me meanwhile might mine more moreover most mostly mr mrs ms much must mustn
my myself namely neither never nevertheless nine no nobody none nonetheless nor not nothing now nowhere of off often on
once one only onto or other others otherwise ought our ours ourselves out over own per perhaps quite rather re really
respectively said same say says seem seemed seems seven several shall she should shouldn since six so some somebody
somehow someone something sometimes somewhat somewhere still such ten than that the their theirs them themselves then
there thereafter thereby therefore therein thereof these they this those though three through throughout thus till to
together too toward towards two under unless unlike until unto up upon us use used uses using ve versus very via vs was
wasn we well were weren what whatever when whenever where whereas whereby wherein whereupon wherever whether which
whichever while whilst who whoever whom whose why will with within without would wouldn yes yet you your yours yourself
yourselves
"""

# Those that are also names. The others have a capital inside a sentence only in titles, or for a missing full stop.
ENGLISH_NAMES = "beyond down least less may mine more most much still well will"

GERMAN = """
ab all allein allerdings außer außerdem beide beiden beim bereits bisher bzw dabei dafür dagegen danach daran darauf
daraus darf darin darüber davon denen dennoch deren derjenigen deswegen diejenigen drei durchaus durfte dürfe dürfen
dürfte eben ebenfalls ebenso eher eigentlich erst etwa fast fünf ganz gar gegenüber gehabt gemacht genauso gerade gesagt
geworden gibt hierzu hinaus hätte hätten immer innerhalb insbesondere jedenfalls jedoch jemand je konnte konnten könne
könnten lassen mag macht mal mehr mussten mußten möchte möchten müsse müsste müssten müßte müßten neben nie niemand
nämlich obwohl oft per pro sage sagen sagt sagte schon sei seien seit selber sogar solle sollten sowohl statt trotz
trotzdem tun usw viele vielen vielleicht vielmehr vier wegen weiteren weiterer weiteres weiterhin wenig wenige weniger
wobei wohl wollten womit worden wurde wurden wäre wären zudem zumindest zunächst zwei überhaupt übrigens
"""

RUSSIAN = """
ваших вашего вашей весьма всей другим другими другого другом другую которого котором которому которую которое которым
которыми либо любой например нашего нашей наших необходимо одна одно одним одном одну поскольку поэтому своем своём
своим своими свой следует таким таких такого таком такую тех чтобы этому является являются
"""
# Nouns and adjectives on the library's Russian list.
RUSSIAN_CONTENT_WORDS = """
важная важное важные важный времени время год года году дел день жизнь имя лет люди мира мор начала пора суть человек
"""

CHINESE = """
的 地 得 了 着 过 是 在 有 没 没有 不 不是 也 都 就 就是 还 还是 还有 又 再 才 只 只是 只有 很 太 挺 更
最 非常 比较 已 已经 我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己 大家 这 那 这个 那个 这些 那些
这里 那里 这样 那样 这么 那么 这种 此 其 该 什么 怎么 怎样 为什么 哪 哪里 谁 和 与 及 以及 或 或者 而 而且
并 并且 但 但是 不过 可是 却 因为 所以 因此 如果 虽然 然后 另外 把 被 让 给 对 对于 关于 从 向 到 为 以 于
由 跟 比 之 所 等 上 下 中 里 个 些 一 一个 一些 一下 一点 每 各 其他 会 能 可 可以 要 应该 将 来 去 说
吗 呢 吧 啊 呀 哦 嘛
"""

GREEK = """
ο η το οι τα του της των τον τη την τους τις ένας μια μία ένα ενός μιας έναν και κι ή είτε ούτε αλλά όμως ενώ αν εάν να
θα ας δεν δε μη μην όχι ναι ότι πως που πού πώς όταν αφού καθώς ώστε γιατί επειδή όπως όπου σαν ως έως σε στο στη στην
στον στα στους στις στου στης στων από απ με για προς κατά μετά πριν παρά μέχρι χωρίς μεταξύ μέσα πάνω κάτω είναι ήταν
είμαι είσαι είμαστε είστε έχει έχουν έχω έχεις έχουμε έχετε είχε είχαν πρέπει μπορεί εγώ εσύ εμείς εσείς μου σου μας σας
αυτός αυτή αυτό αυτοί αυτές αυτά αυτού αυτής αυτών αυτόν αυτήν αυτούς εκείνος εκείνη εκείνο οποίος οποία οποίο οποίοι
οποίες οποίου οποίας οποίων τι ποιος ποια ποιο κάτι κάθε κάποιος κάποια κάποιο όλα όλοι όλες όλο όλη όλους άλλος άλλη
άλλο άλλα άλλες πολύ πιο μόνο ακόμα ακόμη επίσης τώρα τότε εδώ εκεί έτσι όσο τόσο δύο
"""

HEBREW = """
את של לא על זה זו זאת הוא היא הם הן אני אתה אנחנו אתם כל עם מה מי אם או גם אבל כי רק יש אין לי לך לו לה לנו להם היה
היתה הייתה היו יהיה להיות אז אל עד בין כמו יותר עוד כך כן שלא שלי שלו שלה שלך שלנו אותו אותה אותי אותך אותם הזה הזאת
אשר אך לפני אחרי לאחר כדי כאשר למה איך כאן שם מאוד כבר ולא בו בה לפי בכל וגם
"""

# By language.
MISSING = {
    "arabic": "أن إن إلى أو أي إذا أنه أنها أنا أنت إلا أيضا لكن",
    "catalan": "del dels al pel pels més ja hi ho va es",
    "chinese": CHINESE,
    "german": GERMAN,
    "greek": GREEK,
    "hebrew": HEBREW,
    "hungarian": "is ha",
    "indonesian": "untuk",
    "romanian": "în și şi să că după până dacă fără între",
    "russian": RUSSIAN,
}
WRONGLY_LISTED = {"russian": RUSSIAN_CONTENT_WORDS}
