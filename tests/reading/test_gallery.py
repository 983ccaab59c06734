import json

import pytest

HEADING = "<h1>2016 Ford Focus</h1><p>£4,995</p>"
NUMBERS = (1, 2, 3)


def each(template, numbers=NUMBERS):
    return "".join(template.replace("N", str(n)) for n in numbers)


def state(data):
    car = {"make": "Ford", "model": "Focus", "year": 2016} | data
    return f"<script>window.__STATE__ = {json.dumps({'car': car})}</script>"


def ld(image):
    car = {"@type": "Car", "name": "2016 Ford Focus", "image": image}
    return f'<script type="application/ld+json">{json.dumps(car)}</script>'


BARE = each('<img src="/p/N.jpg">')
UPLOADS = "/wp-content/uploads/2024/0N/focus-N"
GALLERIES = {
    "bare": (BARE, "/p/N.jpg"),
    "relative": (each('<img src="N.JPG">'), "/car/N.JPG"),
    "base": ('<base href="/x/">' + each('<img src="a N.jpg">'), "/x/a%20N.jpg"),
    "in table rows": (f"<table>{each('<tr><td><img src=/p/N.jpg width=99>')}</table>", "/p/N.jpg"),
    "no extension": (each('<img src="/media/a9fN">'), "/media/a9fN"),
    "in the query": (each('<img src="/photo.php?id=17&n=N">'), "/photo.php?id=17&n=N"),
    "file in the query": (each('<img src="/t.php?f=N.jpg">'), "/t.php?f=N.jpg"),
    "round numbers": (each('<img src="/p/1N0/full.jpg">'), "/p/1N0/full.jpg"),
    "lazy": (each('<img src="/wait.png" data-src="/p/N.jpg">'), "/p/N.jpg"),
    "lazy placeholder": (
        each('<p class="placeholder"><img src="data:," data-lazy="/p/N.jpg"></p>'),
        "/p/N.jpg",
    ),
    "noscript twin": (
        each('<img data-src="/p/N.jpg"><noscript><img src="/p/N.jpg"></noscript>'),
        "/p/N.jpg",
    ),
    "srcset": (each('<img src="/a/N.jpg" srcset="/a/N.jpg 400w,/z/N.jpg 1600w">'), "/z/N.jpg"),
    "srcset of densities": (each('<img src="/a/N.jpg" srcset="/z/N.jpg 2x">'), "/z/N.jpg"),
    "srcset with commas": (
        each('<img srcset="/w_300,c_fill/N.jpg 300w, /w_900,c_fill/N.jpg 900w">'),
        "/w_900,c_fill/N.jpg",
    ),
    "picture": (
        each('<picture><source srcset="/z/N.webp 1600w"><img src="/a/N.jpg"></picture>'),
        "/z/N.webp",
    ),
    "links": (each('<a href="/x/qN.jpg"><img src="/y/rN.jpg"></a>'), "/x/qN.jpg"),
    "links with no extension": (
        each('<a href="/media/N/large"><img src="/media/N/thumb"></a>'),
        "/media/N/large",
    ),
    "links alone": (each('<a href="/p/N.jpg">Photo N</a>'), "/p/N.jpg"),
    "links to photo pages": (each('<a href="/car/17/N"><img src="/p/N.jpg"></a>'), "/p/N.jpg"),
    "zoom": (each('<img src="/a/N.jpg" data-zoom-image="/z/N.jpg">'), "/z/N.jpg"),
    "zoom on the wrapper": (
        each('<li data-src="/z/qN.jpg"><img src="/a/N.jpg"></li>'),
        "/z/qN.jpg",
    ),
    "onclick": (each("""<img src="/a/N.jpg" onclick="show('/z/N.jpg')">"""), "/z/N.jpg"),
    "backgrounds": (each("""<div style="background:url('/p/N.jpg')"></div>"""), "/p/N.jpg"),
    "slides and thumbnails": (
        f"""<div class="slider">{each('<div><img src="/p/N_large.jpg"></div>')}</div>
        <ul class="thumbs">{each('<li><img src="/p/N_t.jpg">')}</ul>""",
        "/p/N_large.jpg",
    ),
    "thumbnails with other names": (
        f"""<div class="slider">{each('<div><img src="/p/aN.jpg"></div>')}</div>
        <ul class="thumbs">{each('<li><img src="/p/zN.jpg">')}</ul>""",
        "/p/aN.jpg",
    ),
    "sizes as folders": (
        f"""<p>{each('<img src="/p/120/N.jpg">')}</p>
        <div>{each('<img src="/p/800/N.jpg">')}</div>""",
        "/p/800/N.jpg",
    ),
    "sizes as coded folders": (
        '<p><img src="/k7q/900123_1.jpg"></p>'
        + each('<a href="/x2z/900123_N.jpg"><img src="/800_600/900123_N.jpg"></a>'),
        "/x2z/900123_N.jpg",
    ),
    "one name in numbered folders": (each('<img src="/p/N/900123.jpg">'), "/p/N/900123.jpg"),
    "one large and thumbnails": (
        f"""<img src="/p/large/1.jpg"><p>{each('<img src="/p/thumb/N.jpg">')}</p>""",
        "/p/large/N.jpg",
    ),
    "thumbnails in a nav": (
        f"""<img src="/p/1.jpg"><nav>{each('<button><img src="/p/N.jpg"></button>')}</nav>""",
        "/p/N.jpg",
    ),
    "cover apart": (
        f"""<img src="/p/1.jpg"><div class="gallery">{each("<img src=/p/N.jpg>", (2, 3))}</div>""",
        "/p/N.jpg",
    ),
    "cloned slides": (
        f'<div class="slick"><img class="slick-cloned" src="/p/3.jpg">{BARE}</div>',
        "/p/N.jpg",
    ),
    "wordpress": (
        f"""<img src="/wp-content/uploads/2020/01/open-sundays.jpg"><p>Text</p>
        <img src="/wp-content/uploads/2024/01/focus-1-1024x768.jpg">
        <figure class="wp-block-gallery">
        {each(f'<figure><a href="{UPLOADS}.jpg"><img src="{UPLOADS}-300x200.jpg"></a></figure>')}
        </figure><img src="/wp-content/uploads/2020/01/our-yard.jpg">""",
        f"{UPLOADS}.jpg",
    ),
    "resizing service": (
        each('<img src="/_next/image?url=%2Fp%2FN.jpg&w=640">') + ld("/p/1.jpg?w=300"),
        "/_next/image?url=%2Fp%2FN.jpg&w=640",
    ),
    "json-ld with one": (ld("/p/2.jpg") + BARE, "/p/N.jpg"),
    "json-ld with all": (
        ld([{"@type": "ImageObject", "contentUrl": f"/p/{n}.jpg"} for n in NUMBERS])
        + '<img src="/p/1-300x200.jpg">',
        "/p/N.jpg",
    ),
    "json-ld in one string": (ld(each("/p/N.jpg, ")), "/p/N.jpg"),
    "json-ld and thumbnails": (
        ld([f"/x/{n}.jpg" for n in NUMBERS]) + each('<img src="/y/qN.jpg">'),
        "/x/N.jpg",
    ),
    "state objects": (
        state({"photos": [{"thumb": f"/a/{n}", "large": f"/z/{n}"} for n in NUMBERS]}),
        "/z/N",
    ),
    "state widths": (
        state(
            {
                "media": [
                    {"sizes": [{"url": f"/{w}px/{n}.jpg", "width": w} for w in (90, 900, 400)]}
                    for n in NUMBERS
                ]
            }
        ),
        "/900px/N.jpg",
    ),
    "state by size": (
        state({"images": {k: [f"/{k[0]}q/{n}.jpg" for n in NUMBERS] for k in ("thumbs", "large")}}),
        "/lq/N.jpg",
    ),
    "state with other cars": (
        state({"images": [f"/p/{n}.jpg" for n in NUMBERS], "related": {"images": ["/a.jpg"] * 9}}),
        "/p/N.jpg",
    ),
    "script array": (
        "<img src='/p/1.jpg'><script>var shots = ['/p/1.jpg', '/p/2.jpg', '/p/3.jpg']</script>",
        "/p/N.jpg",
    ),
    "attribute array": ("""<div data-images='["/p/1.jpg","/p/2.jpg","/p/3.jpg"]'>""", "/p/N.jpg"),
}
CLUTTER = {
    "nothing": "",
    "similar cars": "<h2>Similar cars</h2>" + each('<div><img src="/p/9N.jpg">Kia Rio</div>'),
    "related by class": f"""<div class="related-cars">{each('<img src="/p/9N.jpg">')}</div>""",
    "unlabelled links": each('<a href="/car/9N"><img src="/p/9N.jpg"></a>', range(5)),
    "unlabelled cards": each(
        '<div><img src="/p/9N.jpg"><h3>201N Kia Rio</h3>£900 <a href="/car/9N">View</a></div>'
    ),
    "one card": '<div><img src="/p/91.jpg"><a href="/car/91">2019 Kia Rio</a></div>',
    "next car": '<a href="/car/16">Previous car</a> <a href="/car/18">Next car</a>',
    "site pictures": """<img src="/p/logo.png"><img src="/p/q.png" width="16" height="16">
        <img src="/p/w.jpg" width="728" height="90"><img src="/p/e.svg"><img src="/theme/yard.jpg">
        <div class="seller-box"><img src="/p/pat.jpg"></div>""",
}


@pytest.mark.parametrize("clutter", CLUTTER)
@pytest.mark.parametrize("kind", GALLERIES)
def test_the_whole_gallery_and_nothing_else(read, kind, clutter):
    markup, address = GALLERIES[kind]
    page = read(f"<div>{HEADING}{markup}</div>{CLUTTER[clutter]}")
    assert page.photos == [f"https://dealer.example{address.replace('N', str(n))}" for n in NUMBERS]


def test_a_single_photo_beside_the_sites_own(read):
    page = read(f'<img src="/assets/top.jpg">{HEADING}<img src="/p/17/1.jpg">')
    assert page.photos == ["https://dealer.example/p/17/1.jpg"]


def test_the_shared_picture_is_the_last_resort(read):
    head = '<meta property="og:image" content="/share/a.jpg">'
    assert len(read(HEADING + BARE, head=head).photos) == 3
    assert read(HEADING, head=head).photos == ["https://dealer.example/share/a.jpg"]


def test_an_advert_without_photos_has_none(read):
    assert read(HEADING + '<img src="/p/no-photo.jpg">' + CLUTTER["unlabelled cards"]).photos == []


def test_photos_filed_under_another_advert_are_left_out(read):
    page = read(HEADING + each('<img src="/p/17/N.jpg">') + '<img src="/p/18/1.jpg">')
    assert [address[-8:] for address in page.photos] == ["17/1.jpg", "17/2.jpg", "17/3.jpg"]


def test_a_model_may_be_named_like_a_sites_picture(read):
    page = read(
        "<h1>2016 Peugeot Partner</h1>" + each('<img src="/p/partner-N.jpg" alt="Partner">')
    )
    assert len(page.photos) == 3


def test_the_sites_pictures_after_an_unnamed_gallery(read):
    gallery = each('<li><img src="/u/41/N.jpg">', range(5))
    page = read(f'{HEADING}<ul>{gallery}</ul><p><img src="/u/52/warranty.jpg"></p>')
    assert page.photos == [f"https://dealer.example/u/41/{n}.jpg" for n in range(5)]


def test_only_web_addresses(read):
    odd = ["file:///a.jpg", "javascript:a.jpg", "ftp://h/a.jpg", "http://[/a.jpg", "//u:p@h/a.jpg"]
    page = read(HEADING + ld(odd) + "".join(f'<img src="{src}">' for src in odd) + BARE)
    assert page.photos == [f"https://dealer.example/p/{n}.jpg" for n in NUMBERS]
