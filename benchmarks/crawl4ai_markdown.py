"""crawl4ai's Markdown for each list of addresses on standard input, with the CPU time for it.

It takes and gives one line of JSON at a time, and runs in an environment of its own. This is its
fastest mode that gives text: plain HTTP, lxml, and no cache, log, robots.txt or content filter.
"""

import asyncio
import json
import sys
import time

from crawl4ai import (
    AsyncWebCrawler,
    BrowserConfig,
    CacheMode,
    CrawlerRunConfig,
    LXMLWebScrapingStrategy,
    ProxyConfig,
)
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy


async def main(proxy: str) -> None:
    config = CrawlerRunConfig(
        cache_mode=CacheMode.DISABLED,
        scraping_strategy=LXMLWebScrapingStrategy(),
        proxy_config=ProxyConfig(server=proxy),
        verbose=False,
    )
    crawler = AsyncWebCrawler(AsyncHTTPCrawlerStrategy(), BrowserConfig(verbose=False))
    async with crawler:
        for line in sys.stdin:
            started = time.process_time()
            results = [await crawler.arun(url, config) for url in json.loads(line)]
            seconds = time.process_time() - started
            texts = [result.markdown.raw_markdown if result.markdown else "" for result in results]
            print(json.dumps([texts, seconds]), flush=True)


asyncio.run(main(sys.argv[1]))
