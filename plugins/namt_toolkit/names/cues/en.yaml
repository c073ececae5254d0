# Model-written. Words that tell a name's type, for a tagger that has no labelled text.
titles: [mr, mrs, ms, miss, dr, prof, professor, president, minister, premier, chairman, chairwoman,
  secretary, director, governor, mayor, senator, general, ambassador, spokesman, spokeswoman, coach,
  king, queen, prince, princess, sir, judge, doctor, manager, chancellor, pope, teacher, reporter,
  ceo, executive, director-general, secretary-general, leader, founder, commissioner]
inside:
  ORG: [university, college, school, institute, academy, company, corporation, corp, inc, ltd, group,
    bank, ministry, department, bureau, agency, commission, committee, council, association, union,
    party, organization, organisation, foundation, fund, hospital, court, congress, parliament,
    administration, office, federation, club, airlines, times, news, daily, centre, center, nations,
    electronics, motors, airways, holdings, technologies, journal, post]
  LOC: [province, city, county, town, village, district, region, state, states, republic, kingdom,
    river, lake, sea, ocean, mountain, mountains, mount, island, islands, bay, valley, street, road,
    square, park, airport, station, bridge, north, south, east, west]
before:
  LOC: [in, near, across, from, visit, visited, northern, southern, eastern, western]
  ORG: [at, joined]
after:
  PER: [said, says, told, asked, added, wrote, who, met, spoke, thinks, believes]
joiners: [of, for, de, da, van, von, bin, al]
not_names: [i, ok, tv, internet, god, american, americans, european, europeans, african, africans,
  asian, british, indian, western, prime, vice, deputy]
