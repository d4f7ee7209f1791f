"""Abbreviations whose full stop is part of the word."""

# These stand before a name or a number, so their full stop ends no sentence.
LEADING = frozenset(
    """Mr Mrs Ms Dr Prof Gen Gov Sen Rep Sgt Lt Col Capt Det Rev St Ste Mt Ft Pt ST MT FT No Nr vs ca
    Hr Fr Mme Mlle Sra Dra Sto Avda EE bzw ул пл им""".split()  # noqa: SIM905
)
# These may be a sentence's last word.
TRAILING = frozenset(
    """Sta Stn Mts Mtn Ave Av Blvd Rd Ln Hwy Pkwy Rte Sq Ct Pl Jl Co Twp Univ Intl Bldg Is Str Jr Sr Inc Corp
    Ltd Jan Feb Aug Sept Oct Nov Dec Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Kans Ky La Md Mass
    Mich Minn Miss Mo Mont Neb Nev Okla Ore Pa Tenn Tex Vt Va Wash Wis Wisc Wyo Ont Que Alta Sask W.Va
    Ph.D""".split()  # noqa: SIM905
)
# These end no sentence before a number, as in "Dec. 17". The added months are also words or names.
BEFORE_NUMBERS = TRAILING | {"Mar", "Apr", "Jun", "Jul", "Sep"}
