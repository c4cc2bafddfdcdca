"""Texts with their folded words, and parts from which to make awkward ones."""

SPLIT_TEXTS = [
    ("Don’t stir-fry 2tbsp of B12_x!", "don't stir fry 2tbsp of b12_x"),
    ("CAFE\u0301 café Straße", "café café strasse"),
    ("ﬁne ＦＵＬＬ co\u00adoperate Mazola™ CO₂ x¹", "fine full cooperate mazola co2 x"),
    ("हिन्दी भाषा", "हिन्दी भाषा"),
    ("தமிழ் மொழி", "தமிழ் மொழி"),
    ("Привет, МИР, ещё за́мок Ѓорѓи", "привет мир еще замок ѓорѓи"),
    ("İstanbul'da ışık Işık IŞIK", "istanbul işik işik işik"),
    ("δρόμος ΔΡΟΜΟΣ προϊόν", "δρομοσ δρομοσ προιον"),
    ("أَحْمَد احمد كتـاب کتاب می\u200cرود", "احمد احمد كتاب كتاب ميرود"),
    ("שָׁלוֹם שלום צה״ל ג׳ירפה בית־ספר", "שלום שלום צה\"ל ג'ירפה בית ספר"),
    ("Știri ştiri", "ştiri ştiri"),
    ("배송이 배송은 배송에서는 iPhone을 물을 사과 결과", "배송 배송 배송 iphone 물 사과 결과"),
    ("고양이 고양이가 고양이를 만족도 만족도가", "고양 고양 고양 만족 만족"),
    ("北京大学，iPhone手机 好", "北 北京 京 京大 大 大学 学 iphone 手 手机 机 好"),
    ("東京のラーメン", "東 東京 京 京の ラーメン"),
    ("กินข้าว", "กิน นข้ ข้า าว"),
    ("we'll I'll she'd won't wont Im its it's", "we'll i'll she'd won't won't i'm its it"),
    ("Anna's O'Brien 'quoted' dogs'", "anna o'brien quoted dogs"),
    (
        "l’homme qu'il aujourd'hui dell'arte сім'я",
        "l' homme qu' il aujourd'hui dell' arte сім'я",
    ),
    ("C++, C#. g++ F# .NET ASP.NET node.js C++11", "c++ c# g++ f# .net asp.net node.js c++ 11"),
    ("5G 401k 3-D v2.0 802.11n AT&T R&D I/O", "5g 401k 3d v2.0 802.11n at&t r&d i/o"),
    ("Wi-Fi wifi e-mail COVID-19 USB-C top-up", "wifi wifi email covid19 usbc topup"),
    (
        "state-of-the-art 10-year-old est-ce salt&pepper",
        "state of the art 10 year old est ce salt pepper",
    ),
    ("the U.S.A. e.g. J. Smith", "the usa eg j smith"),
    ("#MeToo @anna_b no.1 #1", "metoo no 1 1"),
    ("👍🏽👍 ❤️❤ 🇫🇷 ©", "👍 👍 ❤ ❤ 🇫🇷"),
    ("see https://a.b/c?d=e&amp;f, www.x.y or bbc.co.uk/news.", "see or"),
    ("at cs.uiuc.edu, EXAMPLE.COM, t.co/x or host.ifi.uio.no", "at or"),
    ("ann.lee+x@mail.example.org <1993Apr5.12$3@host> ...!uunet!sun!bob hi", "hi"),
    ("详见https://a.cn/b。好", "详 详见 见 好"),
    ("great.It was.so fun!really main.py", "great it was so fun really main py"),
    ("caf&eacute; don&#39;t AT&amp;amp;T &lt;br /&gt;&nbsp;x&y;", "café don't at&t x&y"),
    (
        'a<br/>b <p class="x y">c</p><!-- no --> <Enter> 1 <d and e> 2',
        "a b c enter 1 d and e 2",
    ),
]

TEXT_PARTS = [
    *"abZ1_-.,!:/@#+&'\"<>=( \n\té\u0301’中文ßกิıİς😀™가이",
    *["  ", "the", "Word", "IT", "com", "up", "'s", "l'", "www.", "://", "<b>", "<a x=", "&amp;"],
    *["мир", "배송", "ラー", "ﬁ", "…", "--", "..", "dont", "net", "\u200d", " ", " "],
]
