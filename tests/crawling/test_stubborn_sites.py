"""`--profile` and `--spider`, on a site that says nothing in a way the reader knows."""

import pytest
from crawling.dealer_site import photo

from vmmr_data.core.errors import UsageError, VmmrError

PROFILE = """
[list]
listings = "span::attr(data-go)"
[detail]
make = ".a::text"
model = ".b::text"
photos = "i::attr(data-x)"
"""
SPIDER = """
from vmmr_data.spiders.reading import DetailPage, ListPage
from vmmr_data.spiders.spider import DealerSpider

class Odd(DealerSpider):
    custom_settings = {"DEFAULT_REQUEST_HEADERS": {"Accept-Language": "cs"}}

    def page_request(self, url):
        return super().page_request(url).replace(headers={"Cookie": "region=1"})

    def read(self, response):
        found = [response.urljoin(url) for url in response.xpath("//@data-go|//@data-x").getall()]
        if response.url.endswith("/stock"):
            return ListPage(listings=found)
        make, model = response.css("b::text").getall()
        return DetailPage(make=make, model=model, photos=found)
"""


@pytest.fixture
def odd(site):
    site.pages = {
        "/stock": '<span data-go="/x1"></span><span data-go="/x2"></span>',
        "/x1": '<b class="a">Kia</b><b class="b">Ceed</b><i data-x="/1"></i>',
        "/x2": '<b class="a">Fiat</b><b class="b">Panda</b><i data-x="/2"></i>',
        "/1": photo(1),
        "/2": photo(2),
    }
    return site


def test_a_profile_reads_what_the_generic_reader_cannot(odd, crawl, query, tmp_path):
    with pytest.raises(VmmrError, match=r"no cars found.*--profile"):
        crawl(odd.stock)
    (profile := tmp_path / "odd.toml").write_text(PROFILE)
    assert crawl(odd.stock, profile=profile).photos == 2
    assert query("SELECT model FROM photos ORDER BY 1") == ["Ceed", "Panda"]


def test_a_spider_subclass_reads_and_asks_in_its_own_way(odd, crawl, query, tmp_path):
    (file := tmp_path / "odd.py").write_text(SPIDER)
    odd.pages["/x2"] = "<b>Fiat</b>"
    summary = crawl(odd.stock, spider=f"{file}:Odd")
    assert query("SELECT model FROM photos") == ["Ceed"]
    assert odd.asked[1].headers.items() >= {("Accept-Language", "cs"), ("Cookie", "region=1")}
    (reason,) = summary.failures
    assert reason.startswith("reading it failed (ValueError")


def test_a_spider_that_fails_to_load_is_named_with_its_error(odd, crawl, tmp_path):
    (file := tmp_path / "odd.py").write_text("class Odd(Misspelt): pass")
    with pytest.raises(UsageError, match=r"cannot load the spider .*NameError.*Misspelt"):
        crawl(odd.stock, spider=f"{file}:Odd")


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ({"profile": "missing.toml"}, "cannot read the profile"),
        ({"spider": "missing.py:Odd"}, "cannot load the spider"),
        ({"spider": "json:JSONDecoder"}, "no subclass of DealerSpider"),
        ({"spider": "Odd"}, "file.py:Class"),
    ],
)
def test_a_wrong_profile_or_spider_is_named_before_any_request(odd, crawl, option, words):
    with pytest.raises(UsageError, match=words):
        crawl(odd.stock, **option)
    assert odd.asked == []
