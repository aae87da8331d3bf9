-- Put the unreported news of some runs, given by their keys, into one event for each webhook.
local runs, news = {}, {}
for _, of_run in ipairs(ARGV) do
  local webhook = webhook_of(of_run)
  local items = take_unreported(of_run)
  if webhook and items ~= '' then
    runs[webhook] = runs[webhook] or {}
    table.insert(runs[webhook], of_run)
    news[webhook] = (news[webhook] or '') .. items .. ' '
  end
end
for webhook, of_runs in pairs(runs) do
  call('HSET', add_event(webhook, of_runs), 'state', 'changes', 'news', news[webhook])
end
return 'ok'
