import pytest

from vmmr_data.core.names import COLORS, Names

WORDS = {
    "black": "Schwarz; černá; czarny; Черный Металлик; negro; noir; fekete; Obsidianschwarz; "
    "Black/Red; Black with red leather; Ruby Black; 黑色",
    "white": "Weiß; bílá; biały; Blanco perla; Alpinweiss; Pearl White; wit; белый; パールホワイト",
    "grey": "Gray; Grijs; gris; šedá; szary; szürke; Anthrazit; Dunkelgrau; Graphite; Gris azulado",
    "silver": "plata; Silbergrau; gris plata; stříbrná; Silver-Grey; ezüst; Zilver; серебристый",
    "blue": "Atlantic Blue metallic; azul plata; Silver Blue; tmavě modrá; Blaumetallic; kék; navy",
    "red": "Rot; rojo; červená; bordeaux; Maroon; Tornadorot; vínová; Rosso Corsa",
    "brown": "marron; Marrón; hnědá; Bronze",
    "orange": "anaranjado; oranžová; narancssárga",
    "yellow": "žlutá; żółty; sárga; amarillo",
    "gold": "zlatá; złoty; dorado; Or",
    "green": "Grün; zelená; British Racing Green",
    "beige": "béžová; Champagne; beżowy",
    "purple": "fialová; Violett; morado",
    "pink": "růžová; rosa",
    None: "; other; metallic; n/a; Roadster; Rotterdam; Golf; Bianchina; blank; carrot",
}


@pytest.mark.parametrize(("color", "texts"), WORDS.items())
def test_color_words(color, texts):
    names = Names()
    assert {
        text: names.color(text) for text in texts.split("; ") if names.color(text) != color
    } == {}


def test_each_color_is_its_own_name():
    assert len(COLORS) == 15
    assert tuple(map(Names().color, COLORS)) == COLORS
