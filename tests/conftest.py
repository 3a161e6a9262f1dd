import pytest
from sites import DEMO_CONFIG

import spansite


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo site, with content."""
    site = tmp_path_factory.mktemp("demo") / "site"
    spansite.build(config=DEMO_CONFIG, output=site, show_content=True)
    return site


@pytest.fixture(scope="session")
def withheld_demo(tmp_path_factory):
    """The demo site, as a default build makes it."""
    site = tmp_path_factory.mktemp("withheld") / "site"
    spansite.build(config=DEMO_CONFIG, output=site)
    return site
