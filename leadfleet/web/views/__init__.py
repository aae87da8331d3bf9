"""Collects the page's routes. A GET changes nothing."""

from leadfleet.web.views import (
    change_views,
    company_views,
    crm_views,
    downloads,
    edit_views,
    icp_views,
    new_run,
    run_views,
    settings_views,
    table_views,
    website_views,
)

ROUTERS = [
    run_views.router,
    new_run.router,
    table_views.router,
    company_views.router,
    website_views.router,
    edit_views.router,
    icp_views.router,
    change_views.router,
    crm_views.router,
    downloads.router,
    crm_views.pushes_router,
    settings_views.router,
]
